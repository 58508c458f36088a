"""One chart on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dialtui.phrases import printable
from dialtui.report.chart import Chart

_MARKERS = "osD^vP*X"
_LINEAR_UP_TO = 30  # beyond this, one overconfident model's NLL would flatten all the rest


def draw(axes: Axes, chart: Chart, names: list[str]) -> dict[str, Any]:
    """Gives the legend's entries. A series' look is set by its place among `names`."""
    handles = {name: _series(axes, chart, name, names.index(name)) for name in chart.series}
    for name, points in chart.references.items():
        x, y, _ = np.array(points).T
        if chart.categorical:
            handles[name] = axes.hlines(y, x - 0.4, x + 0.4, "black", "dashed", linewidth=1)
        else:
            (handles[name],) = axes.plot(x, y, "k--", linewidth=1, marker="_" * (len(x) == 1))
    if chart.context:
        x, y, _ = np.array(chart.context).T
        handles["context"] = axes.scatter(x, y, s=8, color="0.3", zorder=3)
    if chart.pacing:
        _pacing(axes.twinx(), chart, names)
    _label(axes, chart)
    return handles


def _series(axes: Axes, chart: Chart, name: str, number: int) -> Any:
    x, mean, spread = np.array(chart.series[name], float).T
    colour, marker = f"C{number}", _MARKERS[number % len(_MARKERS)]
    if not chart.ticks and len(x) > 1:
        axes.fill_between(x, mean - spread, mean + spread, color=colour, alpha=0.15, linewidth=0)
        return axes.plot(x, mean, color=colour, linewidth=1.2)[0]
    if not chart.categorical:
        return axes.errorbar(x, mean, spread, c=colour, marker=marker, capsize=2)
    sharing = {
        x: [n for n, ps in chart.series.items() if x in {p.x for p in ps}] for x in chart.ticks
    }
    width = 0.8 / max(map(len, sharing.values()))
    x += [width * (sharing[at].index(name) - (len(sharing[at]) - 1) / 2) for at in x]
    if chart.unit == "%":
        return axes.bar(x, mean, width, yerr=spread, color=colour)
    # NLL has no natural zero for a bar to stand on.
    return axes.errorbar(x, mean, spread, c=colour, fmt=marker, capsize=2, markersize=4)


def _pacing(axes: Axes, chart: Chart, names: list[str]) -> None:
    is_shared = len(set(map(tuple, chart.pacing.values()))) == 1
    axes.set(ylim=(0, 1.05), ylabel="share of tasks kept")
    for name, points in chart.pacing.items():
        x, y, _ = np.array(points).T
        axes.plot(x, y, "--", color="0.4" if is_shared else f"C{names.index(name)}", linewidth=1)


def _label(axes: Axes, chart: Chart) -> None:
    if chart.ticks:
        labels = list(map(printable, chart.ticks.values()))
        is_crowded = max(map(len, labels)) * len(labels) > 45
        slant: Any = {"rotation": 30, "ha": "right"} if is_crowded else {}
        axes.set_xticks(list(chart.ticks), labels, **slant)
    if chart.categorical:  # with room for one that has no result yet
        axes.set_xlim(min(chart.ticks) - 0.6, max(chart.ticks) + 0.6)
    means = (point.mean for points in chart.series.values() for point in points)
    if not chart.unit and max(means) > _LINEAR_UP_TO:
        axes.set_yscale("symlog", linthresh=1, subs=range(2, 10))
        axes.yaxis.set_major_formatter("{x:g}")  # the default is maths, which is turned off
    y_title = chart.y_title + (f" ({chart.unit})" if chart.unit else "")
    axes.set(title=printable(chart.title), xlabel=chart.x_title, ylabel=y_title)
    axes.grid(axis="y", alpha=0.3)
