"""The lines above the plots: which run this is, and how it is doing."""

from textual.content import Content

from dialtui.phrases import duration
from dialtui.runs import scores
from dialtui.runs.folder import Status
from dialtui.spec.schema import RunSpec
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.live.run_view import RunView
from dialtui.ui.live.watch import Watch
from dialtui.ui.measures import MEASURES
from dialtui.ui.states import LOOKS, marked
from dialtui.ui.words import MUTED, bar, clickable, joined, plain

_MOST_MARKS = 12


def headline(watch: Watch, view: RunView) -> Content:
    assert watch.plan is not None
    status, request = watch.status, view.entry.request
    word = status.phase if status.state == "running" and status.phase else status.state
    if status.state == "running" and view.run.stop_path.exists():
        word = "stopping"
    elif _is_deleted(view):
        word = "deleted"
    saw_test = request and request.saw_test_images
    return joined(
        [
            marked(status.state, word).stylize("bold"),
            plain("saw test images" if saw_test else "", "$warning"),
            plain(view.entry.title, "bold"),
            # A run that is watched alone has its id for a name.
            *(
                plain(name, MUTED)
                for name in dict.fromkeys((watch.plan.experiment.name, view.run.id))
            ),
        ]
    )


def sweep_marks(watch: Watch) -> Content:
    """'run 2 of 4 ✓[●]○○'"""
    count = len(watch.entries)
    if count < 2:
        return Content()
    first = max(0, min(watch.position - _MOST_MARKS // 2, count - _MOST_MARKS))
    marks = []
    for position, status in enumerate(watch.statuses[first : first + _MOST_MARKS], first):
        mark, style = LOOKS[status.state]
        shown = plain(f"[{mark}]" if position == watch.position else mark, style)
        marks.append(clickable(shown, f"screen.other_run({position - watch.position})"))
    return Content.assemble(plain(f"run {watch.position + 1:,} of {count:,} "), *marks)


def detail(watch: Watch, view: RunView, width: int) -> Content:
    """The test result, or the progress towards it."""
    try:
        if metrics := view.run.metrics():
            return _result(view.entry.spec, metrics)
    except UNREADABLE as error:
        return plain(f"Cannot read the result: {reason(error)}", "$error")
    status, steps = watch.status, view.entry.spec.train.steps
    facts = [f"{status.step:,}/{steps:,}", *(_pace(status) if status.active else []), status.device]
    figures = joined(map(plain, facts))
    room = max(8, min(width // 2, width - 62, width - figures.cell_length - 1))
    return bar(status.step / max(steps, 1), room, style=LOOKS[status.state][1]) + " " + figures


def trouble(watch: Watch, view: RunView) -> Content:
    status = watch.status
    if problem := watch.problem or view.problem:
        return plain(problem, "$error")
    if _is_deleted(view):
        return plain("This run's folder has been deleted; r trains it again.", "$error")
    if status.state in ("failed", "interrupted"):
        message = status.message or "The worker ended without a word; r resumes."
        return plain(" ".join(message.split()), "$error")
    return Content()


def _is_deleted(view: RunView) -> bool:
    return not view.run.spec_path.exists()


def _pace(status: Status) -> list[str]:
    speed, left, memory = status.steps_per_second, status.seconds_left, status.memory_bytes
    return [
        f"{speed:,.{1 if speed < 100 else 0}f} steps/s" if speed else "",
        f"{duration(left)} left" if left is not None else "",
        f"{memory / 1e9:.1f} GB" if memory else "",
    ]


def _result(spec: RunSpec, metrics: scores.Metrics) -> Content:
    prefix, unit, decimals = MEASURES[spec.mode]
    parts = [
        plain(f"{name} ")
        + plain(f"{value:.{decimals}f}{unit}", "bold $success")
        + ("" if interval is None else f" ± {interval:.{decimals}f}")
        + ("" if limit is None else f", limit {limit:.{decimals}f}")
        for name, value, interval, limit in scores.headline(spec, metrics)
    ]
    parts.append(plain(f"weights of step {metrics['best_step']:,}", MUTED))
    return plain(f"Test {prefix}", "bold") + joined(parts)
