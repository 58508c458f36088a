"""An experiment's runs gathered into rows and columns, with statistics over their seeds."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from dialtui.report.protocol import DATA_KEYS, Protocol
from dialtui.report.statistics import Summary, paired_difference, summarise
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.runs.titles import describe, label_title
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec


@dataclass
class Result:
    """One setting, over its seeds."""

    labels: dict[str, Any]  # its place in the sweep, without the seed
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
    column_axis: str | None
    results: list[Result]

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
    column_axis, protocol = _column_axis(plan), Protocol(experiment)
    results = {key: _result(e, experiment, column_axis, protocol) for key, e in settings.items()}
    baseline = _baseline(experiment, column_axis)
    for result in results.values():
        other = results.get(_key(result.labels | baseline))
        if experiment.layout.compare and other and _ids(other) != _ids(result):
            result.baseline = other

    columns: dict[str, list[Result]] = {}
    for result in results.values():
        columns.setdefault(repr(result.labels.get(column_axis or "")), []).append(result)
    _name_apart(list(columns.values()))
    for column in columns.values():
        done = [result for result in column if result.metrics]
        if (
            experiment.layout.compare
            and experiment.layout.best
            and len({_ids(result) for result in done}) > 1
        ):
            max(done, key=lambda result: result.validation or 0).best = True
    return Report(plan, column_axis, list(results.values()))


def _result(
    entries: list[PlannedRun], experiment: Experiment, column_axis: str | None, protocol: Protocol
) -> Result:
    first = entries[0]
    labels = {axis: value for axis, value in first.labels.items() if axis != "seed"}
    metrics = {e.spec.seed: m for e in entries if e.run and (m := e.run.metrics())}
    unfinished = Counter[str](e.status().state for e in entries if e.spec.seed not in metrics)
    changes = protocol.changes(first.labels)
    if first.request and first.request.partial_benchmark:
        changes["data"] = "a copy that lacks classes"
    column = label_title(column_axis, labels[column_axis]) if column_axis else ""
    published = experiment.layout.published.get(column, {}).get(first.spec.method.name, {})
    if changes.keys() & {*DATA_KEYS, "data", "method.name", "method.learner"}:
        published = {}
    if changes.keys() & DATA_KEYS and column_axis in experiment.groups:
        # It is no longer the benchmark that it was named after.
        datasets = filter(None, (first.spec.data.primary, first.spec.data.test))
        column = " to ".join(Path(dataset).name for dataset in datasets)
    row = describe(first.spec, {axis: labels[axis] for axis in labels if axis != column_axis})
    return Result(labels, row, column, entries, metrics, unfinished, changes, published)


def _key(labels: dict[str, Any]) -> str:
    return repr({axis: value for axis, value in labels.items() if axis != "seed"})


def _ids(result: Result) -> tuple[str, ...]:
    return tuple(entry.run.id if entry.run else result.row for entry in result.entries)


def _column_axis(plan: Plan) -> str | None:
    """Rows compete with each other, so what changes the problem itself goes across."""
    axes, chosen = plan.entries[0].labels, plan.experiment.layout.columns
    if chosen is not None:
        return chosen if chosen in axes and chosen != "seed" else None
    across = ("benchmark", "noise", "eval.support_noise", *DATA_KEYS)
    return next((axis for axis in axes if axis in across or axis.startswith("noise.")), None)


def _baseline(experiment: Experiment, column_axis: str | None) -> dict[str, Any]:
    """The labels that turn a result's into its baseline's."""
    axes = [a for a in (*experiment.groups, *experiment.axes) if a not in ("seed", column_axis)]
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
