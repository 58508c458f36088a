"""What a report's figure shows, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dialtui.report.grids import SAW_TEST
from dialtui.report.results import Report, Result
from dialtui.runs.titles import axis_title, describe, method_title, value_title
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
    x, panel_axis = _axes(report)
    panels: dict[str, list[Result]] = {}
    for result in report.results:
        name = value_title(_value(report, result, panel_axis)) if panel_axis else ""
        panels.setdefault(name, []).append(result)
    drawn = (
        _chart(report, results, f"{name} {shots}-shot".strip(), shots, x, panel_axis)
        for name, results in panels.items()
        for shots in report.shots
    )
    return [chart for chart in drawn if chart.series]


def _axes(report: Report) -> tuple[str, str | None]:
    experiment, across = report.plan.experiment, report.column_axis
    swept = [axis for axis in report.results[0].labels if len(experiment.values(axis)) > 1]
    tuned = [axis for axis in swept if axis not in ("method.name", across)]
    x = experiment.layout.x or next((a for a in (*tuned, across) if a in swept), "method.name")
    return x, experiment.layout.panels or (across if across != x else None)


def _value(report: Report, result: Result, axis: str) -> Any:
    if axis == "method.name":
        return method_title(result.spec)
    value = result.labels.get(axis, flatten(result.spec.document()).get(axis, ""))
    return result.column if axis == report.column_axis and isinstance(value, str) else value


def _chart(
    report: Report, results: list[Result], title: str, shots: int, x: str, panel_axis: str | None
) -> Chart:
    values = [_value(report, result, x) for result in results]
    categorical = not all(type(value) in (int, float) for value in values)
    names = list(map(value_title, values))
    order = {name: position for position, name in enumerate(dict.fromkeys(names))}
    places = [order[name] for name in names] if categorical else values
    chart = Chart(title, axis_title(x), dict(zip(places, names, strict=True)), categorical)
    # Where x is a setting that groups change, the groups' names would only repeat it.
    shown = {x, panel_axis, *(report.plan.experiment.groups if x not in results[0].labels else ())}
    for place, result in zip(places, results, strict=True):
        if accuracy := result.accuracy(shots):
            name = describe(result.spec, {a: v for a, v in result.labels.items() if a not in shown})
            name += f" {SAW_TEST}" * result.saw_test_images
            point = Point(place, accuracy.mean, accuracy.deviation or 0)
            chart.series.setdefault(name, []).append(point)
    for points in chart.series.values():
        points.sort()
    return chart
