"""One regression task: its context points and, where they are known, truth and prediction."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dialtui.ui.plots.axis import axis_around
from dialtui.ui.plots.figure import Figure, Layer, LegendEntry, Shade

_MARGIN = 0.5  # of the points' range, beyond which a wide or wild prediction is cut off


def task_figure(task: Mapping[str, Any]) -> Figure:
    """`task` is shaped like one of a snapshot's."""
    context_x, context_y, x, truth, mean, std = (
        np.array(task.get(name, []), float)
        for name in ("context_x", "context_y", "x", "truth", "mean", "std")
    )
    noise = f" s={task['noise']:g}" if task["noise"] else ""
    layers = [Layer(context_x, context_y, "second", "points", "•")]
    legend, shades, warning = [LegendEntry("•", "second", f"context{noise}")], [], ""
    if len(truth):
        layers.insert(0, Layer(x, truth, "third", tag="T"))  # beneath the points
        legend.append(LegendEntry("T", "third", "truth"))
    known = np.hstack([context_y, truth])
    low, high, margin = known.min(), known.max(), _MARGIN * np.ptp(known)
    if not np.isfinite([mean, std]).all():
        warning = "the prediction is not finite"
    elif len(mean):
        layers.append(Layer(x, mean, "first", tag="M"))
        legend.append(LegendEntry("M", "first", "mean ± 2σ"))
        shades.append(band := Shade(x, mean - 2 * std, mean + 2 * std, "first"))
        low = np.clip(band.low.min(), low - margin, low)
        high = np.clip(band.high.max(), high, high + margin)
    across = np.hstack([context_x, x])
    axes = axis_around(across.min(), across.max()), axis_around(low, high)
    return Figure(*axes, layers, legend, warning, shades)
