"""One series of several runs in one figure. A group is its mean, in a band of one deviation."""

from typing import NamedTuple

import numpy as np
from textual.content import Content

from dialtui.phrases import printable
from dialtui.runs.plan import PlannedRun
from dialtui.ui.live.curves import dots
from dialtui.ui.live.run_view import RunView
from dialtui.ui.plots.figure import Figure, Floats, Layer, LegendEntry, Shade, look
from dialtui.ui.plots.lens import Lens
from dialtui.ui.plots.plotext_adapter import warm_up
from dialtui.ui.plots.scales import scale_of, steps_axis
from dialtui.ui.runs.groups import Group, diff_lines, grouped, titles_of
from dialtui.ui.runs.record import Record

MOST_RUNS = 60
_FIRST_SERIES = ("val/accuracy", "val/nll", "loss/total", "loss/", "cleansing/", "pacing/")


class Comparison(NamedTuple):
    title: str
    figure: Figure | str
    is_diff: bool  # or else the settings of one group
    lines: list[Content]


class Overlay:
    """For one background thread at a time. It keeps the curves that it has read."""

    def __init__(self) -> None:
        self._views: dict[str, RunView] = {}

    def compare(self, records: list[Record], over_seeds: bool, turn: int, lens: Lens) -> Comparison:
        """`turn` counts through the series that the runs have."""
        warm_up()
        self._read([r.facts.entry for r in records[:MOST_RUNS] if r.facts.entry])
        groups = grouped([view.entry for view in self._views.values()], over_seeds)
        lines = list(diff_lines(groups)) if groups else []
        names = sorted({name for view in self._views.values() for name in view.curves}, key=_rank)
        if not names:
            return Comparison("Curves", "No curve yet.", len(groups) > 1, lines)
        series = names[turn % len(names)]
        warning = f"the first {MOST_RUNS} of {len(records):,} runs" * (len(records) > MOST_RUNS)
        return Comparison(
            series, self._figure(groups, series, lens, warning), len(groups) > 1, lines
        )

    def _read(self, entries: list[PlannedRun]) -> None:
        views = {e.run.id: self._views.get(e.run.id) or RunView(e).load() for e in entries if e.run}
        # A fork is drawn against its parent.
        parents = {view.parent.run.id: view.parent for view in views.values() if view.parent}
        self._views = parents | views
        for view in self._views.values():
            view.poll()

    def _figure(self, groups: list[Group], series: str, lens: Lens, warning: str) -> Figure:
        curves = (view.curves[series] for view in self._views.values() if series in view.curves)
        scale, titles = scale_of(series).suited_to(curves), titles_of(groups)
        layers, shades, legend = [], [], []
        for number, group in enumerate(groups):
            tag, tone = look(number)
            views = (self._views[entry.run.id] for entry in group.entries if entry.run)
            trends = [view.trend(series, lens) for view in views if series in view.curves]
            steps, mean, deviation = _over_seeds([trend for trend in trends if len(trend[0])])
            value = scale.value(mean[-1]) if len(mean) else "-"
            legend.append(LegendEntry(tag, tone, printable(titles[number]), value))
            layers.append(Layer(steps, scale.placed(mean, lens.log), tone, tag=tag))
            low, high = (scale.placed(mean + way * deviation, lens.log) for way in (-1, 1))
            if (banded := np.isfinite(low) & np.isfinite(high)).any():
                shades.append(Shade(steps[banded], low[banded], high[banded], tone))
        x = steps_axis(0, max(view.last_step for view in self._views.values()))
        y = scale.axis([*layers, *shades], lens.log)
        layers += [dots(layer) for layer in layers if len(layer.x) == 1]
        return Figure(x, y, layers, legend + scale.remarks(lens.log), warning, shades)


def _over_seeds(trends: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats, Floats]:
    """At each step, over the runs that have got that far. One run has no deviation."""
    if not trends:
        return np.empty(0), np.empty(0), np.empty(0)
    steps = max((steps for steps, _ in trends), key=lambda steps: steps[-1])
    values = np.array([np.interp(steps, *trend, left=np.nan, right=np.nan) for trend in trends])
    counts, mean = np.isfinite(values).sum(axis=0), np.nanmean(values, axis=0)
    squares = np.nansum((values - mean) ** 2, axis=0)
    return steps, mean, np.sqrt(squares / np.where(counts > 1, counts - 1, np.nan))


def _rank(series: str) -> tuple[list[bool], str]:
    return [not series.startswith(start) for start in _FIRST_SERIES], series
