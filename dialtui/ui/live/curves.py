"""Figures of series over steps. A fork's go on from its parent's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from dialtui.ui.live.run_view import RunView, is_sparse
from dialtui.ui.plots.axis import Axis
from dialtui.ui.plots.figure import Figure, Layer, LegendEntry, Tone
from dialtui.ui.plots.lens import Lens
from dialtui.ui.plots.scales import scale_of, steps_axis

_MOST_DOTS = 5  # a sparse series marks its points until they make a line
_OF_PARENT = 2  # times the fork's own steps, so that a short fork is not a speck


@dataclass(frozen=True)
class Line:
    series: str
    label: str
    tag: str  # without one, only the legend gives its value
    tone: Tone
    absent: str = ""  # its value in the legend where the run lacks it; otherwise it is left out


def curves_figure(
    view: RunView, lines: Sequence[Line], lens: Lens, can_diverge: bool = False
) -> Figure | None:
    present = [line for line in lines if line.series in view.curves]
    drawn = [line for line in reversed(present) if line.tag]  # the first line is on top
    if not drawn:
        return None
    x = _steps(view)
    step = None if lens.cursor is None else round(x.low + lens.cursor * (x.high - x.low))
    legend = [
        LegendEntry(line.tag, line.tone, line.label, value)
        for line in lines
        if (value := _reading(view, line, lens, step) if line in present else line.absent)
    ]
    if step is not None:
        legend.insert(0, LegendEntry("┊", "text", "step", f"{step:,}"))
    views = filter(None, (view, view.parent))
    curves = (v.curves[line.series] for v in views for line in drawn if line.series in v.curves)
    scale = scale_of(drawn[0].series).suited_to(curves)
    legend += scale.remarks(lens.log)
    lens = replace(lens, log=lens.log and scale.takes_log)
    layers = []
    if parent := view.parent:
        inherited = (line for line in drawn if line.series in parent.curves)
        layers += [_layer(parent, line.series, lens, x, "muted") for line in inherited]
    own = [_layer(view, line.series, lens, x, line.tone, line.tag) for line in drawn]
    if is_sparse(drawn[0].series):
        own += [dots(layer) for layer in own if len(layer.y) <= _MOST_DOTS]
    y = scale.axis([*layers, *own], lens.log)
    warning = _divergence(view, present) if can_diverge else ""
    return Figure(x, y, [*layers, *own], legend, warning, cursor=step)


def dots(line: Layer) -> Layer:
    return Layer(line.x, line.y, line.tone, "points", "•")


def _steps(view: RunView) -> Axis:
    before = _OF_PARENT * view.entry.spec.train.steps if view.parent else 0
    return steps_axis(max(0, view.first_step - before), view.last_step)


def _layer(view: RunView, series: str, lens: Lens, x: Axis, tone: Tone, tag: str = "") -> Layer:
    steps, values = view.points(series, lens)
    values = scale_of(series).placed(values, lens.log)
    shown = (steps >= x.low) & (steps <= x.high) & np.isfinite(values)
    return Layer(steps[shown], values[shown], tone, tag=tag)


def _reading(view: RunView, line: Line, lens: Lens, step: int | None) -> str:
    parent = view.parent
    if step is not None and step <= view.first_step and parent and line.series in parent.curves:
        view = parent
    value = view.value_at(line.series, math.inf if step is None else step, lens)
    if value is None and step is not None:
        return "-"
    is_defined = value is not None and math.isfinite(value)
    return scale_of(line.series).value(value or 0) if is_defined else "undefined"


def _divergence(view: RunView, lines: Sequence[Line]) -> str:
    undefined = (view.curves[line.series].first_undefined for line in lines)
    first = min((step for step in undefined if step is not None), default=None)
    return "" if first is None else f"diverged at step {view.first_step + first:,}"
