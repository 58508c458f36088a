"""An experiment's runs gathered into rows and columns, with statistics over their seeds."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import Any

from dialtui.report.places import changes_problem, column_axes, column_title, shown_labels
from dialtui.report.protocol import DATA_KEYS, Protocol
from dialtui.report.statistics import Summary, paired_difference, summarise
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.runs.titles import describe
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec

_NOT_AS_PUBLISHED = ("data", "method.name", "method.learner")


@dataclass
class Result:
    """One setting, over its seeds."""

    labels: dict[str, Any]  # its place in the sweep, without the seed
    shown: dict[str, Any]  # the same, as they are to be called
    row: str
    column: str
    entries: list[PlannedRun]
    metrics: dict[int, dict[str, Any]]  # of the seeds that are done
    unfinished: Counter[str]  # state -> runs
    changes: dict[str, Any]  # from the preset's protocol
    published: dict[int, float]  # shots -> percent
    baseline: "Result | None" = field(default=None, repr=False)
    best: bool = False  # of its column, by validation accuracy

    @property
    def spec(self) -> RunSpec:
        return self.entries[0].spec

    @property
    def saw_test_images(self) -> bool:
        return any(entry.request and entry.request.saw_test_images for entry in self.entries)

    def by_seed(self, metric: str) -> dict[int, float]:
        known = {seed: metrics.get(metric) for seed, metrics in self.metrics.items()}
        return {seed: value for seed, value in known.items() if value is not None}

    def summary(self, metric: str) -> Summary | None:
        return summarise(list(self.by_seed(metric).values()))

    def accuracy(self, shots: int) -> Summary | None:
        return self.summary(f"accuracy_{shots}shot")

    def difference(self, shots: int) -> Summary | None:
        if self.baseline is None:
            return None
        metric = f"accuracy_{shots}shot"
        return paired_difference(self.by_seed(metric), self.baseline.by_seed(metric))

    @property
    def validation(self) -> float | None:
        """The mean over seeds and numbers of shots."""
        summaries = [self.summary(f"val_accuracy_{shots}shot") for shots in self.spec.eval.shots]
        return fmean(summary.mean for summary in summaries if summary) if self.metrics else None


@dataclass(frozen=True)
class Report:
    plan: Plan
    column_axes: list[str]
    points: list[Result]  # one for each point of the sweep

    @cached_property
    def results(self) -> list[Result]:
        """Without the points that differ only in settings that their method ignores."""
        first: dict[tuple[object, ...], Result] = {}
        for point in self.points:
            first.setdefault((point.row, point.column, _ids(point)), point)
        return list(first.values())

    @property
    def title(self) -> str:
        return self.plan.experiment.layout.title or self.plan.experiment.name

    @property
    def shots(self) -> list[int]:
        return sorted({shots for result in self.results for shots in result.spec.eval.shots})


def make_report(plan: Plan) -> Report:
    experiment = plan.experiment
    settings: dict[str, list[PlannedRun]] = {}
    for entry in plan.entries:
        settings.setdefault(_key(entry.labels), []).append(entry)
    across, protocol = column_axes(experiment), Protocol(experiment)
    results = {key: _result(e, experiment, across, protocol) for key, e in settings.items()}
    baseline = _baseline(experiment, across)
    for result in results.values():
        other = results.get(_key(result.labels | baseline))
        if experiment.layout.compare and other and _ids(other) != _ids(result):
            result.baseline = other

    columns: dict[str, list[Result]] = {}
    for result in results.values():
        columns.setdefault(repr([result.labels[axis] for axis in across]), []).append(result)
    _name_apart(list(columns.values()))
    for column in columns.values():
        done = [r for r in column if r.metrics and not r.spec.method.declaration.knows_wrong_labels]
        if (
            experiment.layout.compare
            and experiment.layout.best
            and len({_ids(result) for result in done}) > 1
        ):
            max(done, key=lambda result: result.validation or 0).best = True
    return Report(plan, across, list(results.values()))


def _result(
    entries: list[PlannedRun], experiment: Experiment, across: list[str], protocol: Protocol
) -> Result:
    first = entries[0]
    labels = {axis: value for axis, value in first.labels.items() if axis != "seed"}
    metrics = {e.spec.seed: m for e in entries if e.run and (m := e.run.metrics())}
    unfinished = Counter[str](e.status().state for e in entries if e.spec.seed not in metrics)
    changes = protocol.changes(first.labels)
    if first.request and first.request.partial_benchmark:
        changes["data"] = "a copy that is not whole"
    renamed = protocol.data_axes & labels.keys() if changes.keys() & DATA_KEYS else set()
    shown = shown_labels(labels, first.spec, renamed)
    column = column_title(shown, across)
    published = {}
    if not any(changes_problem(key) or key in _NOT_AS_PUBLISHED for key in changes):
        benchmark = str(labels.get("benchmark", column))
        published = experiment.layout.published.get(benchmark, {}).get(first.spec.method.name, {})
    row = describe(first.spec, {axis: shown[axis] for axis in shown if axis not in across})
    return Result(labels, shown, row, column, entries, metrics, unfinished, changes, published)


def _key(labels: dict[str, Any]) -> str:
    return repr({axis: value for axis, value in labels.items() if axis != "seed"})


def _ids(result: Result) -> tuple[str, ...]:
    return tuple(entry.run.id if entry.run else result.row for entry in result.entries)


def _baseline(experiment: Experiment, across: list[str]) -> dict[str, Any]:
    """The labels that turn a result's into its baseline's."""
    axes = [a for a in (*experiment.groups, *experiment.axes) if a not in ("seed", *across)]
    asked = experiment.layout.baseline or {"method.name": "plain"}
    found = {axis: asked[axis] for axis in axes if asked.get(axis) in experiment.values(axis)}
    return found or {axis: experiment.values(axis)[0] for axis in axes}


def _name_apart(columns: list[list[Result]]) -> None:
    """Columns whose data was overridden alike would share a name."""
    uses = Counter(column[0].column for column in columns)
    for number, column in enumerate(columns, 1):
        name = column[0].column
        for result in column:
            result.column = name if uses[name] == 1 else f"{name} ({number})"
