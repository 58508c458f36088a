"""One stored run, as the list knows it."""

from functools import cached_property
from pathlib import PurePath
from statistics import fmean
from typing import NamedTuple

from dialtui.runs.folder import Run, Status
from dialtui.runs.plan import PlannedRun
from dialtui.runs.titles import describe
from dialtui.ui.damage import UNREADABLE, reason

_WEIGHTS = ("gamma", "alpha1", "alpha2")


class Facts(NamedTuple):
    entry: PlannedRun | None = None  # None where the folder cannot be read
    title: str = ""  # or why it cannot
    data: str = ""
    noise: float = 0  # the share of wrong labels
    seed: int = 0
    steps: int = 0
    validation: float | None = None
    accuracies: tuple[tuple[int, float], ...] = ()  # shots, percent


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
        text = (
            f"{self.id} {self.state} {facts.title} {facts.data} {facts.noise:.0%} seed={facts.seed}"
        )
        if entry := facts.entry:
            text += f" {entry.spec.method.name} {entry.spec.method.learner}"
        return searchable(text)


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
    spec, method = request.spec, request.spec.method
    defaults = type(method).model_fields
    # γ always, since it is what is tuned most; the others where they are unusual.
    labels = {
        f"method.{name}": getattr(method, name)
        for name in _WEIGHTS
        if name in method.declaration.settings
        and (name == "gamma" or getattr(method, name) != defaults[name].default)
    }
    title = describe(spec, labels) + " †" * request.saw_test_images
    scored = spec.eval.shots if metrics else []
    return Facts(
        PlannedRun({}, spec, run, request),
        f"fork: {title}" if spec.train.parent else title,
        PurePath(spec.data.primary).name,
        request.noisy_labels / max(1, request.training_images),
        spec.seed,
        spec.train.steps,
        fmean(metrics[f"val_accuracy_{shots}shot"] for shots in scored) if metrics else None,
        tuple((shots, float((metrics or {})[f"accuracy_{shots}shot"])) for shots in scored),
    )
