"""The losses of queries with right labels, above those with wrong ones, and the cut."""

from typing import Any

import numpy as np

from dialtui.ui.plots.axis import Axis
from dialtui.ui.plots.bars import bar_spans, bars
from dialtui.ui.plots.figure import Cells, Figure, Layer, LegendEntry

_CUT = "┊"


def histogram_figure(histogram: dict[str, Any]) -> Figure | None:
    edges = np.array(histogram["edges"], float)
    if not np.isfinite(edges).all() or edges[-1] <= edges[0]:
        return None
    known = histogram.get("wrong") is not None
    # Square roots, or the many easy queries would flatten the tail, where the cut is.
    layers = [Layer(edges[:-1], np.sqrt(histogram["right"]), "first")]
    legend = [LegendEntry("▲" if known else "", "first", "right" if known else "all queries")]
    if known:
        layers.append(Layer(edges[:-1], np.sqrt(histogram["wrong"]), "second"))
        legend.append(LegendEntry("▼", "second", "wrong"))
    tallest = max(1, *(layer.y.max() for layer in layers))
    cut = histogram.get("cut")
    if cut is not None and np.isfinite(cut):
        layers.append(Layer(np.array([cut]), np.zeros(1), "text", symbol=_CUT))
        legend.append(LegendEntry(_CUT, "text", "cut", f"{cut:.3g}"))
    legend.append(LegendEntry("", "muted", "√count"))
    return Figure(Axis(edges[0], edges[-1]), Axis(0, tallest, None), layers, legend)


def paint_histogram(figure: Figure, width: int, height: int) -> Cells:
    """A strip for each kind of label, to one scale."""
    strips = [layer for layer in figure.layers if not layer.symbol]
    cells: Cells = []
    for strip in strips:
        tops = [strip.y[span].max() / figure.y.high for span in bar_spans(len(strip.y), width)]
        cells += bars([(top, strip.tone) for top in tops], height // len(strips))
    cells[:0] = bars([(0, "text")] * width, height - len(cells))
    for cut in figure.layers[len(strips) :]:
        column = figure.x.cell(cut.x[0], width)
        for row in cells:
            row[column] = (row[column][0].strip() or cut.symbol, cut.tone)
    return cells
