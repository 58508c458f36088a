"""What a report's figure shows, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dialtui.report.grids import SAW_TEST
from dialtui.report.results import Report, Result
from dialtui.runs.titles import axis_title, describe, label_title, method_title, value_title
from dialtui.spec.settings import flatten


class Point(NamedTuple):
    x: float  # on a chart of categories, the category's position
    mean: float
    deviation: float  # over seeds; 0 for one


@dataclass
class Chart:
    title: str
    x_title: str
    ticks: dict[float, str]
    categorical: bool  # bars; otherwise lines over a number
    series: dict[str, list[Point]] = field(default_factory=dict)


def charts(report: Report) -> list[Chart]:
    """Test accuracy: a chart for each panel and number of shots that has any result."""
    x = _x_axis(report)
    panel_axes = [
        axis
        for axis in (*report.column_axes, report.plan.experiment.layout.panels)
        if axis and axis != x
    ]
    panels: dict[str, list[Result]] = {}
    for result in report.points:
        name = ", ".join(_panel_title(result, axis) for axis in dict.fromkeys(panel_axes))
        panels.setdefault(name, []).append(result)
    drawn = (
        _chart(report, results, f"{name} {shots}-shot".strip(), shots, x, panel_axes)
        for name, results in panels.items()
        for shots in report.shots
    )
    return [chart for chart in drawn if chart.series]


def _x_axis(report: Report) -> str:
    experiment = report.plan.experiment
    swept = [axis for axis in report.points[0].labels if len(experiment.values(axis)) > 1]
    tuned = [axis for axis in swept if axis not in ("method.name", *report.column_axes)]
    across = [axis for axis in reversed(report.column_axes) if axis in swept]
    return experiment.layout.x or next(iter(tuned + across), "method.name")


def _value(result: Result, axis: str) -> Any:
    if axis == "method.name":
        return method_title(result.spec)
    return result.shown.get(axis, flatten(result.spec.document()).get(axis, ""))


def _panel_title(result: Result, axis: str) -> str:
    value = _value(result, axis)
    return value if isinstance(value, str) else label_title(axis, value)


def _chart(
    report: Report, results: list[Result], title: str, shots: int, x: str, panel_axes: list[str]
) -> Chart:
    values = [_value(result, x) for result in results]
    categorical = not all(type(value) in (int, float) for value in values)
    names = list(map(value_title, values))
    order = {name: position for position, name in enumerate(dict.fromkeys(names))}
    places = [order[name] for name in names] if categorical else values
    chart = Chart(title, axis_title(x), dict(zip(places, names, strict=True)), categorical)
    # Where x is a setting that groups change, the groups' names would only repeat it.
    told = {x, *panel_axes, *(report.plan.experiment.groups if x not in results[0].labels else ())}
    for place, result in zip(places, results, strict=True):
        if accuracy := result.accuracy(shots):
            name = describe(result.spec, {a: v for a, v in result.shown.items() if a not in told})
            name += f" {SAW_TEST}" * result.saw_test_images
            point = Point(place, accuracy.mean, accuracy.deviation or 0)
            chart.series.setdefault(name, []).append(point)
    for points in chart.series.values():
        points.sort()
    return chart
