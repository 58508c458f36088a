"""Figures of a run's latest snapshot."""

from typing import Any

import numpy as np

from dialtui.ui.plots.axis import Axis, axis_around, short_number
from dialtui.ui.plots.figure import Figure, Layer, LegendEntry, Tone

_SAMPLES = 400  # across a histogram, so that its bars are solid at any width


def histogram_figure(histogram: dict[str, Any]) -> Figure | None:
    """Right labels rise from the axis and wrong ones hang below it."""
    edges = np.array(histogram["edges"], float)
    if not np.isfinite(edges).all() or edges[-1] <= edges[0]:
        return None
    x = np.linspace(edges[0], edges[-1], _SAMPLES, endpoint=False)
    bins = np.searchsorted(edges, x, side="right") - 1
    known = histogram.get("wrong") is not None
    right = np.array(histogram["right"], float)[bins]
    wrong = np.array(histogram["wrong"], float)[bins] if known else np.zeros_like(right)
    y = axis_around(-wrong.max(), right.max(), lambda count: short_number(abs(count)))
    layers = [
        Layer(x[wrong > 0], -wrong[wrong > 0], "second", "bars"),
        Layer(x[right > 0], right[right > 0], "first", "bars"),
    ]
    legend = [LegendEntry("▲", "first", "right" if known else "all queries")]
    if known:
        legend.append(LegendEntry("▼", "second", "wrong"))
    cut = histogram.get("cut")
    if cut is not None and np.isfinite(cut):
        layers.append(Layer(np.array([cut, cut]), np.array([y.low, y.high]), "text", symbol="┊"))
        legend.append(LegendEntry("┊", "text", "cut", f"{cut:.3g}"))
    return Figure(Axis(edges[0], edges[-1]), y, layers, legend)


def feature_map_figure(feature_map: dict[str, Any]) -> Figure | None:
    looks: dict[str, tuple[str, Tone]] = {"primary": ("•", "first"), "auxiliary": ("×", "second")}
    layers, legend = [], []
    for name, (symbol, tone) in looks.items():
        points = np.array(feature_map.get(name) or [], float).reshape(-1, 2)
        x, y = points[np.isfinite(points).all(axis=1)].T
        if len(x):
            layers.append(Layer(x, y, tone, "points", symbol))
            legend.append(LegendEntry(symbol, tone, name))
    if not layers:
        return None
    x, y = np.hstack([[layer.x, layer.y] for layer in layers])
    return Figure(
        axis_around(x.min(), x.max(), None), axis_around(y.min(), y.max(), None), layers, legend
    )
