"""Primary and auxiliary features on a plane."""

from typing import Any

import numpy as np

from dialtui.ui.plots.axis import axis_around
from dialtui.ui.plots.figure import Figure, Layer, LegendEntry, Tone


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
