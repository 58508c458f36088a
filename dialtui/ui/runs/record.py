"""One stored run, as the list knows it."""

from functools import cached_property
from operator import attrgetter
from pathlib import PurePath
from typing import NamedTuple

from dialtui.runs import scores
from dialtui.runs.folder import Run, Status
from dialtui.runs.plan import PlannedRun
from dialtui.runs.titles import NAMED_IN_TITLE, data_title, describe, label_title
from dialtui.spec.settings import FIELDS
from dialtui.ui.damage import UNREADABLE, reason

_ALWAYS_TOLD = "method.gamma"  # since it is what is tuned most
_TOLD_IF_UNUSUAL = ("method.alpha1", "method.alpha2", "tasks.noise", "curriculum.growth")


class Facts(NamedTuple):
    entry: PlannedRun | None = None  # None where the folder cannot be read
    title: str = ""  # or why it cannot
    data: str = ""
    noise: float = 0  # the share of wrong labels, or of noisy tasks
    seed: int = 0
    steps: int = 0
    mode: str = ""
    choices: str = ""  # "mode=regression model=np order=none"
    validation: float | None = None
    merit: float = 0
    tests: tuple[scores.Score, ...] = ()


class Record:
    """A look at one moment. The facts are read when first needed, since most never are."""

    def __init__(self, id: str, launched: float, changed: int, is_done: bool) -> None:
        self.id, self.launched, self.changed = id, launched, changed
        self.status = Status("done") if is_done else _status(self.run)

    @cached_property
    def run(self) -> Run:
        return Run(self.id)

    @cached_property
    def facts(self) -> Facts:
        try:
            return _facts(self.run)
        except UNREADABLE as error:
            return Facts(title=f"Cannot read it: {reason(error)}")

    @property
    def state(self) -> str:
        return self.status.state if self.facts.entry else "unreadable"

    @cached_property
    def words(self) -> str:
        """What a filter looks in."""
        facts = self.facts
        named = f"{self.id} {self.state} {facts.title} {facts.data} {facts.choices}"
        return searchable(f"{named} {facts.noise:.0%} seed={facts.seed}")


def searchable(text: str) -> str:
    """Greek letters can be typed by name."""
    return text.casefold().replace("γ", "gamma").replace("α", "alpha")


def _status(run: Run) -> Status:
    try:
        return run.status()
    except UNREADABLE as error:
        return Status("interrupted", message=reason(error))


def _facts(run: Run) -> Facts:
    request, metrics = run.request(), run.metrics()
    spec = request.spec
    told = (_ALWAYS_TOLD, *_TOLD_IF_UNUSUAL)
    read = {key: attrgetter(key)(spec) for key in (*told, *NAMED_IN_TITLE) if spec.has_effect(key)}
    labels = {
        key: read[key]
        for key in told
        if key in read and (key == _ALWAYS_TOLD or read[key] != FIELDS[key].default)
    }
    title = describe(spec, labels) + " †" * request.saw_test_images
    facts = Facts(
        PlannedRun({}, spec, run, request),
        f"fork: {title}" if spec.train.parent else title,
        PurePath(data_title(spec)).name,
        request.noisy_labels / max(1, request.training_images),
        spec.seed,
        spec.train.steps,
        spec.mode,
        " ".join(label_title(key, read[key]) for key in NAMED_IN_TITLE if key in read),
    )
    if not metrics:
        return facts
    return facts._replace(
        validation=float(scores.validation(spec, metrics)),
        merit=scores.merit(spec, metrics),
        tests=tuple(s._replace(value=float(s.value)) for s in scores.headline(spec, metrics)),
    )
