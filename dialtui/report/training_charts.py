"""Regression runs as they trained: their curves, and the tasks that they were watched on."""

from functools import partial

import numpy as np

from dialtui.data.regression.test_sets import WATCHED_LEVEL, trials
from dialtui.report.chart import Chart, Plate, Point
from dialtui.report.fit_charts import Panel, by_column
from dialtui.report.results import Report, Result
from dialtui.runs.events import EventReader, Series
from dialtui.runs.folder import Run

_MOST_POINTS = 300
_SPREAD = "Mean and standard deviation over seeds."
_WATCHED = {
    f"{where}_{how}": f"{place} NLL at s={level:g}"
    for where, place in (("in", "in-task"), ("out", "out-of-task"))
    for how, level in (("clean", 0), ("noisy", WATCHED_LEVEL))
}

Curves = dict[str, list[Point]]  # by the name of the series


def training_plates(report: Report) -> list[Plate]:
    curves = {(result.column, result.row): _curves(result) for result in report.results}

    def panel(series: str, title: str, column: str, results: list[Result]) -> Chart:
        chart = Chart(column, "step", {}, False, y_title=title, unit="")
        for result in results:
            own = curves[column, result.row]
            if series in own:
                chart.series[result.row] = own[series]
            kept = own.get("pacing/kept")
            if series == "loss/total" and kept and result.spec.curriculum.order != "none":
                chart.pacing[result.row] = kept
            if series.startswith("val/") and (limit := own.get(series.replace("nll", "limit"))):
                chart.references["limit"] = limit
        return chart

    loss: Panel = partial(panel, "loss/total", "training loss")
    watched: list[Panel] = [partial(panel, f"val/nll_{k}", name) for k, name in _WATCHED.items()]
    examples: list[Panel] = [partial(_example, number) for number in range(2)]
    seen = "One seed's tasks, as last predicted in training: mean ± 2 standard deviations."
    shifted = dict.fromkeys(t.name for r in report.results for t in trials(r.spec.tasks)[1:2])
    tasks = "Validation tasks" + f"; out of task, {' or '.join(shifted)}" * bool(shifted)
    return [
        by_column(report, "examples", seen, examples),
        by_column(report, "loss", f"{_SPREAD} Dashed: the share of tasks kept.", [loss]),
        by_column(report, "during-training", f"{tasks}. {_SPREAD}", watched),
    ]


def _finished(result: Result) -> dict[int, Run]:
    return {e.spec.seed: e.run for e in result.entries if e.run and e.spec.seed in result.metrics}


def _curves(result: Result) -> Curves:
    seeds: dict[str, list[Series]] = {}
    for run in _finished(result).values():
        reader = EventReader(run.events_path)
        reader.poll()
        for name, series in reader.series.items():
            if name in ("loss/total", "pacing/kept") or name.startswith("val/"):
                seeds.setdefault(name, []).append(series)
    return {name: points for name, series in seeds.items() if (points := _over_seeds(series))}


def _over_seeds(seeds: list[Series]) -> list[Point]:
    """The deviation is taken at each step before any averaging, which would shrink it."""
    steps = np.array(sorted(set.intersection(*(set(series.steps) for series in seeds))))
    if not len(steps):
        return []
    values = np.array([np.array(s.values)[np.isin(s.steps, steps)] for s in seeds])
    spread = values.std(0, ddof=1) if len(seeds) > 1 else np.zeros(len(steps))
    points = np.column_stack([steps, values.mean(0), spread])
    parts = np.array_split(points, min(len(steps), _MOST_POINTS))
    return [Point(*part.mean(0).tolist()) for part in parts]


def _example(number: int, column: str, results: list[Result]) -> Chart:
    """Rows under one seed are shown the same task."""
    chart = Chart(column, "x", {}, False, y_title="y", unit="")
    seed = min(results[0].metrics)
    for result in results:
        run = _finished(result).get(seed)
        for task in run.snapshot().get("tasks", [])[number : number + 1] if run else []:
            chart.title = ", ".join(filter(None, (column, f"{task['set']} s={task['noise']:g}")))
            chart.context = list(map(Point, task["context_x"], task["context_y"]))
            spreads = (2 * std for std in task["std"])
            chart.series[result.row] = list(map(Point, task["x"], task["mean"], spreads))
            if "truth" in task:
                chart.references["truth"] = list(map(Point, task["x"], task["truth"]))
    return chart
