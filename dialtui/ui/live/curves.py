"""Figures of series over steps."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from dialtui.ui.live.run_view import RunView
from dialtui.ui.plots.axis import Axis, axis_around, percent, short_number
from dialtui.ui.plots.figure import Figure, Floats, Layer, LegendEntry, Tone

_MOST_DOTS = 5  # a sparse series marks its points until they make a line


@dataclass(frozen=True)
class Line:
    series: str
    label: str
    tag: str  # without one, only the legend gives its value
    tone: Tone
    sparse: bool = False  # measured now and then, so never smoothed
    absent: str = ""  # its value in the legend where the run lacks it; otherwise it is left out


@dataclass(frozen=True)
class Scale:
    axis: Callable[[float, float], Axis]
    value: Callable[[float], str]
    factor: float = 1


def _three_digits(value: float) -> str:
    return f"{value:#.3g}".rstrip(".") if abs(value) < 999 else short_number(float(f"{value:.3g}"))


FROM_ZERO = Scale(lambda low, high: axis_around(min(low, 0), max(high, 0)), _three_digits)
ACCURACY = Scale(lambda low, high: axis_around(low, high, percent), "{:.1f}%".format)
SHARE = Scale(lambda low, high: Axis(0, 100, percent), "{:.0f}%".format, factor=100)


def curves_figure(
    view: RunView, lines: Sequence[Line], scale: Scale, smooth: bool, can_diverge: bool = False
) -> Figure | None:
    present = [line for line in lines if line.series in view.curves]
    if not any(line.tag for line in present):
        return None
    layers, dots, legend = [], [], []
    for line in lines:
        value = line.absent
        if line in present:
            layer = _layer(view, line, scale, smooth)
            if line.tag:
                layers.append(layer)
            if line.sparse and len(layer.y) <= _MOST_DOTS:
                dots.append(Layer(layer.x, layer.y, line.tone, "points", "•"))
            value = _latest(view, line, scale) if len(layer.y) else "undefined"
        if value:
            legend.append(LegendEntry(line.tag, line.tone, line.label, value))
    values = np.concatenate([layer.y for layer in layers])
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    undefined = [view.curves[line.series].first_undefined for line in present]
    diverged = min((step for step in undefined if step is not None), default=None)
    return Figure(
        Axis(0, max(1, view.entry.spec.train.steps), _whole_step),
        scale.axis(low, high),
        [*reversed(layers), *dots],  # the first line is on top
        legend,
        f"diverged at step {diverged:,}" if can_diverge and diverged is not None else "",
    )


def _layer(view: RunView, line: Line, scale: Scale, smooth: bool) -> Layer:
    steps, values = _trend(view, line) if smooth else view.curves[line.series].extremes()
    return Layer(steps, values * scale.factor, line.tone, tag=line.tag)


def _latest(view: RunView, line: Line, scale: Scale) -> str:
    return scale.value(_trend(view, line)[1][-1] * scale.factor)


def _trend(view: RunView, line: Line) -> tuple[Floats, Floats]:
    curve = view.curves[line.series]
    return curve.means() if line.sparse else curve.smoothed()


def _whole_step(step: float) -> str:
    return short_number(step) if step == round(step) else ""
