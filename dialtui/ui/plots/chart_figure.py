"""A report's chart as a figure: a letter at each mean, and a bar of its spread each way."""

import numpy as np

from dialtui.phrases import printable
from dialtui.report.chart import Chart
from dialtui.ui.plots.axis import Axis, axis_around, percent, short_number
from dialtui.ui.plots.figure import Figure, Layer, LegendEntry, look

_SPREAD = 0.6  # of a category's room, shared by its series
_NUDGE = 0.06  # of a numeric axis, likewise


def chart_title(chart: Chart) -> str:
    return printable(f"{chart.title} {chart.y_title} by {chart.x_title}".strip())


def chart_figure(chart: Chart) -> Figure:
    lines, bars, means, legend = [], [], [], []
    for name, points in chart.references.items():
        x, mean, _ = np.array(points, float).T
        lines.append(Layer(x, mean, "muted", "points" if chart.categorical else "line", "─"))
        legend.append(LegendEntry("─", "muted", name))
    for number, (name, points) in enumerate(chart.series.items()):
        tag, tone = look(number)
        x, mean, spread = np.array(points, float).T
        x += [_shift(chart, name, place) for place in x]
        if not chart.categorical:
            lines.append(Layer(x, mean, tone))
        for place, low, high in zip(x, mean - spread, mean + spread, strict=True):
            bars.append(Layer(np.array([place, place]), np.array([low, high]), tone, symbol="│"))
        means.append(Layer(x, mean, tone, "points", tag))
        legend.append(LegendEntry(tag, tone, printable(name)))
    ends = np.concatenate([layer.y for layer in (*lines, *bars)])
    ends = ends[np.isfinite(ends)]
    label = percent if chart.unit == "%" else short_number
    y = axis_around(ends.min(), ends.max(), label) if len(ends) else Axis(0, 100, label)
    return Figure(_across(chart), y, [*lines, *bars, *means], legend)


def _across(chart: Chart) -> Axis:
    low, high = min(chart.ticks), max(chart.ticks)
    margin = 0.5 if chart.categorical or low == high else (high - low) / 20
    return Axis(
        low - margin, high + margin, lambda x: printable(chart.ticks[x]), tuple(sorted(chart.ticks))
    )


def _shift(chart: Chart, name: str, place: float) -> float:
    """Series that share a place stand side by side, or their bars would hide each other."""
    sharing = [other for other, points in chart.series.items() if place in {p.x for p in points}]
    room = _SPREAD if chart.categorical else _NUDGE * (max(chart.ticks) - min(chart.ticks))
    return room * ((sharing.index(name) + 0.5) / len(sharing) - 0.5)
