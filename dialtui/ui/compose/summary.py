"""The plan in words: the loss, the runs, and whatever the form does not show."""

from collections.abc import Iterator

from textual.content import Content

from dialtui.phrases import counted
from dialtui.runs.plan import Plan
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import Method
from dialtui.ui.compose.fields import SECTIONS
from dialtui.ui.words import MUTED, joined, plain

_MOST_LISTED = 40


def summary(plan: Plan) -> Iterator[Content]:
    done = {run.id for run in plan.runs if run.result_path.exists()}
    yield _size(plan, len(done))
    yield from (plain(text, "$warning") for text in [*plan.missing.values(), *plan.notes])
    methods: dict[str, list[Method]] = {}
    for entry in plan.entries:
        methods.setdefault(entry.spec.method.declaration.title, []).append(entry.spec.method)
    for title, variants in methods.items():
        yield plain(f"{title}: ", MUTED) + plain(formula(variants))
    if others := _other_settings(plan.experiment):
        yield plain("Also set: ", MUTED) + plain(others)
    if len(entries := plan.distinct) > 1:
        for entry in entries[:_MOST_LISTED]:
            is_done = entry.run and entry.run.id in done
            yield (plain("✓ ", "$success") if is_done else plain("○ ", MUTED)) + plain(entry.title)
        if len(entries) > _MOST_LISTED:
            yield plain(f"and {len(entries) - _MOST_LISTED:,} more", MUTED)
    else:
        yield plain("To compare values, type several in a field: 0.1, 0.3, 0.5", MUTED)


def formula(variants: list[Method]) -> str:
    """One method's loss, with a symbol for each weight that is swept."""

    def shared(values: list[float], symbol: str, form: str = "g") -> str:
        return format(values[0], form) if len(set(values)) == 1 else symbol

    method, loss = variants[0], "primary"
    if "alpha1" not in method.ignored:
        terms = {
            "primary": shared([m.alpha1 for m in variants], "α1"),
            "auxiliary": shared([1 - m.alpha1 for m in variants], "(1 - α1)"),
            "W1": shared([m.alpha2 for m in variants], "α2"),
        }
        loss = " + ".join(f"{weight}·{term}" for term, weight in terms.items() if weight != "0")
    if "gamma" in method.ignored or all(m.cleanse == "none" for m in variants):
        return f"loss = {loss}"
    if thresholds := [m.threshold for m in variants if m.threshold]:
        return f"loss = {loss}, dropping losses from {shared(thresholds, 'the threshold')}"
    share = shared([m.gamma for m in variants], "γ", ".0%")
    return f"loss = {loss}, dropping {share} of queries"


def _size(plan: Plan, done: int) -> Content:
    experiment = plan.experiment
    axes = [
        f"{axis.removesuffix('.name').removeprefix('method.')} ×{len(experiment.values(axis))}"
        for axis in [*experiment.groups, *experiment.axes]
    ]
    equal = sum(entry.run is not None for entry in plan.entries) - len(plan.runs)
    saw_test = any(entry.request and entry.request.saw_test_images for entry in plan.entries)
    product = f" ({', '.join(axes)}{f', less {equal:,} alike' if equal else ''})" if axes else ""
    return joined(
        [
            plain(counted(len(plan.runs), "run"), "bold") + plain(product),
            plain(f"{done:,} already done", "$success" if done else MUTED),
            plain("† sees test images" if saw_test else "", "bold $warning"),
        ]
    )


def _other_settings(experiment: Experiment) -> str:
    shown = {"noise", *(field.key for fields in SECTIONS.values() for field in fields)}
    keys = dict.fromkeys([*experiment.groups, *experiment.axes, *experiment.settings])
    return "; ".join(
        f"{key} = {', '.join(map(str, experiment.values(key)))}"
        for key in keys
        if key not in shown and not key.startswith("noise.")
    )
