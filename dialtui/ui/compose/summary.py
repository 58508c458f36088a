"""The plan in words: the runs, their time, the loss and the equal command."""

from collections.abc import Iterator
from typing import NamedTuple

from textual.content import Content

from dialtui.phrases import counted, roughly
from dialtui.runs.plan import Plan
from dialtui.runs.titles import axis_title
from dialtui.ui.compose.formulas import formulas
from dialtui.ui.words import MUTED, joined, plain

_MOST_LISTED = 40


class Summary(NamedTuple):
    headline: Content
    lines: list[Content]


def summarise(plan: Plan, command: str, seconds: float | None) -> Summary:
    """`seconds` is how long the runs that are not done will take."""
    done = {run.id for run in plan.runs if run.result_path.exists()}
    saw_test = any(entry.request and entry.request.saw_test_images for entry in plan.entries)
    parts = [
        plain(counted(len(plan.runs), "run")),
        plain(f"{len(done):,} done", "$success" if done else MUTED),
        plain(roughly(seconds) if seconds else ""),
        plain("† sees test images" if saw_test else "", "$warning"),
    ]
    return Summary(joined(parts), list(_lines(plan, command, done)))


def _lines(plan: Plan, command: str, done: set[str]) -> Iterator[Content]:
    if not plan.runs and (fallback := plan.experiment.layout.fallback):
        yield plain(f"Its data is missing. The preset {fallback} needs none; o lists it.")
    yield from (plain(text, "$warning") for text in [*plan.missing.values(), *plan.notes])
    first, *others = command.split("\n")
    yield plain("$ ", MUTED) + plain(first, "$primary")
    yield from (plain(line, "$primary") for line in others)
    for title, formula in formulas(plan.entries):
        yield plain(f"{title}: ", MUTED) + plain(formula)
    if len(entries := plan.distinct) > 1:
        yield _product(plan)
        for entry in entries[:_MOST_LISTED]:
            is_done = entry.run and entry.run.id in done
            yield (plain("✓ ", "$success") if is_done else plain("○ ", MUTED)) + plain(entry.title)
        if len(entries) > _MOST_LISTED:
            yield plain(f"and {len(entries) - _MOST_LISTED:,} more", MUTED)
    else:
        yield plain("To compare, press s on a field, or type several values: 0.1, 0.3, 0.5", MUTED)


def _product(plan: Plan) -> Content:
    experiment = plan.experiment
    axes = [
        f"{axis_title(axis.removesuffix('.name'))} ×{len(experiment.values(axis))}"
        for axis in [*experiment.groups, *experiment.axes]
    ]
    equal = sum(entry.run is not None for entry in plan.entries) - len(plan.runs)
    return plain("Sweep: ", MUTED) + plain(
        ", ".join(axes) + f", less {equal:,} alike" * bool(equal)
    )
