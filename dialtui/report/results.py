"""An experiment's runs gathered into rows and columns, with statistics over their seeds."""

from collections import Counter
from collections.abc import Callable, KeysView
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any, TypeVar

from dialtui.report.measures import Accuracy, Fit, Measure, measures_of
from dialtui.report.places import (
    VALIDATION_KEYS,
    changes_problem,
    column_axes,
    column_title,
    in_effect,
    shown_labels,
)
from dialtui.report.protocol import DATA_KEYS, Protocol
from dialtui.report.statistics import Summary, paired_difference, summarise
from dialtui.runs import scores
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.runs.titles import describe
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec

Reading = Callable[[scores.Metrics], float | None]
_Item = TypeVar("_Item")
_Key = TypeVar("_Key")

_NOT_AS_PUBLISHED = (
    *("data", "method.name", "method.learner"),
    *("tasks.count", "model.name", "curriculum.order"),
)
_BASELINES = {"fewshot": {"method.name": "plain"}, "regression": {"curriculum.order": "none"}}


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
    benchmark: str  # what its published figures are listed under
    published: dict[int | float, float]  # by shots, or by the test's noise
    baseline: "Result | None" = field(default=None, repr=False)
    best: bool = False  # of its column, by validation

    @property
    def spec(self) -> RunSpec:
        return self.entries[0].spec

    @property
    def saw_test_images(self) -> bool:
        return any(entry.request and entry.request.saw_test_images for entry in self.entries)

    @property
    def is_broken(self) -> bool:
        return bool(self.unfinished.keys() & {"failed", "interrupted"})

    @cached_property
    def measures(self) -> KeysView[Measure]:
        return dict.fromkeys(measures_of(self.spec)).keys()  # in order, and quick to search

    def by_seed(self, read: Reading) -> dict[int, float]:
        known = {seed: read(metrics) for seed, metrics in self.metrics.items()}
        return {seed: value for seed, value in known.items() if value is not None}

    def summary(self, read: Reading) -> Summary | None:
        return summarise(list(self.by_seed(read).values()))

    def interval(self, read: Reading, of_one_run: Reading) -> float | None:
        """Half the width of the mean's 95% interval: over seeds, or else within the one run."""
        summary = self.summary(read)
        if summary and summary.seeds > 1:
            return summary.interval
        return next(iter(self.by_seed(of_one_run).values()), None)

    def spread(self, measure: Measure) -> float | None:
        """The deviation over seeds or, of one seed, the interval within its run."""
        summary = self.summary(measure.value)
        if summary and summary.seeds > 1:
            return summary.deviation
        return self.interval(measure.value, measure.interval)

    def difference(self, measure: Measure) -> Summary | None:
        if self.baseline is None:
            return None
        return paired_difference(self.by_seed(measure.value), self.baseline.by_seed(measure.value))

    @property
    def validation(self) -> float:
        """Over the seeds that are done, of which there must be one."""
        return fmean(scores.validation(self.spec, metrics) for metrics in self.metrics.values())

    @property
    def merit(self) -> float:
        return fmean(scores.merit(self.spec, metrics) for metrics in self.metrics.values())


@dataclass(frozen=True)
class Report:
    plan: Plan
    points: list[Result]  # one for each point of the sweep

    @cached_property
    def by_mode(self) -> list["Report"]:
        """Modes share no measure, so each has tables and charts of its own."""
        modes = _grouped(self.points, lambda point: point.spec.mode).values()
        return [replace(self, points=points) for points in modes]

    @property
    def mode(self) -> str:
        """Of one of those parts."""
        return self.points[0].spec.mode

    @cached_property
    def results(self) -> list[Result]:
        """Without the points that differ only in settings that their method ignores."""
        alike = _grouped(self.points, lambda point: (point.row, point.column, _ids(point)))
        return [points[0] for points in alike.values()]

    @cached_property
    def columns(self) -> dict[str, list[Result]]:
        return _grouped(self.results, lambda result: result.column)

    @cached_property
    def done(self) -> dict[str, list[Result]]:
        """The columns, without the results of which no seed is done."""
        return _grouped([r for r in self.results if r.metrics], lambda result: result.column)

    @property
    def compares(self) -> bool:
        return any(result.baseline for result in self.results)

    @property
    def title(self) -> str:
        return self.plan.experiment.layout.title or self.plan.experiment.name

    def heading(self, subject: str = "") -> str:
        """A table's title, which names the column if there is only one."""
        column = next(iter(self.columns)) if len(self.columns) == 1 else ""
        return ": ".join(dict.fromkeys(filter(None, (self.title, column, subject))))

    @property
    def accuracies(self) -> list[Accuracy]:
        return sorted(measure for measure in self._measures if isinstance(measure, Accuracy))

    @property
    def fits(self) -> list[Fit]:
        return [measure for measure in self._measures if isinstance(measure, Fit)]

    @cached_property
    def _measures(self) -> list[Measure]:
        return list(dict.fromkeys(measure for r in self.results for measure in r.measures))


def make_report(plan: Plan) -> Report:
    modes = _grouped(plan.entries, lambda entry: entry.spec.mode).values()
    return Report(plan, [point for runs in modes for point in _points(plan.experiment, runs)])


def _points(experiment: Experiment, entries: list[PlannedRun]) -> list[Result]:
    """For runs of one mode."""
    layout, mode = experiment.layout, entries[0].spec.mode
    settings = _grouped(entries, lambda entry: _key(entry.labels))
    across, protocol = column_axes(experiment, mode), Protocol(experiment)
    results = {key: _result(e, experiment, across, protocol) for key, e in settings.items()}
    points = list(results.values())
    baseline = _baseline(points, across, layout.baseline or _BASELINES[mode])
    for result in points:
        other = results.get(_key(result.labels | baseline))
        if layout.compare and other and _ids(other) != _ids(result):
            result.baseline = other

    columns = _grouped(points, lambda result: repr([result.labels[axis] for axis in across]))
    _name_apart(list(columns.values()))
    if layout.compare and layout.best:
        for column in columns.values():
            _mark_best(column)
    return points


def _mark_best(column: list[Result]) -> None:
    done = [result for result in column if result.metrics and not _is_oracle(result.spec)]
    for rivals in _grouped(done, lambda r: in_effect(r.spec, VALIDATION_KEYS)).values():
        if len({_ids(result) for result in rivals}) > 1:
            max(rivals, key=lambda result: result.merit).best = True


def _is_oracle(spec: RunSpec) -> bool:
    return spec.has_effect("method.name") and spec.method.declaration.knows_wrong_labels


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
    benchmark, method = str(labels.get("benchmark", column)), first.spec.method.name
    if first.spec.mode == "regression":
        benchmark, method = f"{first.spec.tasks.noisy_share:g}", first.spec.curriculum.order
    published = {}
    if not any(changes_problem(key) or key in _NOT_AS_PUBLISHED for key in changes):
        published = experiment.layout.published.get(benchmark, {}).get(method, {})
    row = describe(first.spec, {axis: shown[axis] for axis in shown if axis not in across})
    return Result(
        labels, shown, row, column, entries, metrics, unfinished, changes, benchmark, published
    )


def _grouped(items: list[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _key(labels: dict[str, Any]) -> str:
    return repr({axis: value for axis, value in labels.items() if axis != "seed"})


def _ids(result: Result) -> tuple[str, ...]:
    return tuple(entry.run.id if entry.run else result.row for entry in result.entries)


def _baseline(points: list[Result], across: list[str], asked: dict[str, Any]) -> dict[str, Any]:
    """The labels that turn a result's into its baseline's."""
    first = {axis: value for axis, value in points[0].labels.items() if axis not in across}
    found = {a: asked[a] for a in first if any(p.labels[a] == asked.get(a) for p in points)}
    return found or first


def _name_apart(columns: list[list[Result]]) -> None:
    """Columns whose data was overridden alike would share a name."""
    uses = Counter(column[0].column for column in columns)
    for number, column in enumerate(columns, 1):
        name = column[0].column
        for result in column:
            result.column = name if uses[name] == 1 else f"{name} ({number})"
