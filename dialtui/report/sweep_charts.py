"""A measure along an axis of the sweep."""

from collections.abc import Sequence
from typing import Any

from dialtui.report.cells import SAW_TEST
from dialtui.report.chart import Chart, Plate, Point
from dialtui.report.measures import Measure
from dialtui.report.places import column_axes
from dialtui.report.results import Report, Result
from dialtui.runs.titles import (
    NAMED_IN_TITLE,
    axis_title,
    describe,
    label_title,
    method_title,
    value_title,
)
from dialtui.spec.schema import belongs_to
from dialtui.spec.settings import flatten


def sweep_plate(report: Report, name: str, measures: Sequence[Measure]) -> Plate:
    """A chart for each panel and measure that has any result."""
    experiment = report.plan.experiment
    columns = column_axes(experiment, report.mode)
    x = experiment.layout.x or _x_axis(report, columns)
    panel_axes = [axis for axis in (*columns, experiment.layout.panels) if axis and axis != x]
    panels: dict[str, list[Result]] = {}
    for result in report.points:
        panel = ", ".join(_panel_title(result, axis) for axis in dict.fromkeys(panel_axes))
        panels.setdefault(panel, []).append(result)
    drawn = (
        _chart(report, results, f"{panel} {measure.name}".strip(), measure, x, panel_axes)
        for panel, results in panels.items()
        for measure in measures
    )
    caption = "Mean and standard deviation over seeds; with one seed, the test's 95% interval."
    return Plate(name, caption, [chart for chart in drawn if chart.series])


def _x_axis(report: Report, columns: list[str]) -> str:
    first = report.points[0]
    swept = [a for a in first.labels if any(p.labels[a] != first.labels[a] for p in report.points)]
    swept = [a for a in swept if "." not in a or belongs_to(report.mode, a)]
    series = ("method.name",) if report.mode == "fewshot" else NAMED_IN_TITLE
    tuned = [axis for axis in swept if axis not in (*series, *columns)]
    across = [axis for axis in reversed(columns) if axis in swept]
    return next(iter(tuned + across), "method.name")


def _value(result: Result, axis: str) -> Any:
    if axis == "method.name":
        return method_title(result.spec)
    return result.shown.get(axis, flatten(result.spec.document()).get(axis, ""))


def _panel_title(result: Result, axis: str) -> str:
    value = _value(result, axis)
    return value if isinstance(value, str) else label_title(axis, value)


def _chart(
    report: Report,
    results: list[Result],
    title: str,
    measure: Measure,
    x: str,
    panel_axes: list[str],
) -> Chart:
    values = [_value(result, x) for result in results]
    categorical = not all(type(value) in (int, float) for value in values)
    names = list(map(value_title, values))
    order = {name: position for position, name in enumerate(dict.fromkeys(names))}
    places = [order[name] for name in names] if categorical else values
    ticks = dict(zip(places, names, strict=True))
    chart = Chart(title, axis_title(x), ticks, categorical, {}, measure.title, measure.UNIT)
    # Where x is a setting that groups change, the groups' names would only repeat it.
    told = {x, *panel_axes, *(report.plan.experiment.groups if x not in results[0].labels else ())}
    for place, result in zip(places, results, strict=True):
        if own := result.summary(measure.value):
            name = describe(result.spec, {a: v for a, v in result.shown.items() if a not in told})
            name += f" {SAW_TEST}" * result.saw_test_images
            point = Point(place, own.mean, result.spread(measure) or 0)
            chart.series.setdefault(name, []).append(point)
    for points in chart.series.values():
        points.sort()
    return chart
