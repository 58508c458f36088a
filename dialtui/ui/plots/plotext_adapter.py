"""The only module that uses plotext. Its one figure is global, so call this from one thread."""

import re
from typing import get_args

import numpy as np

from dialtui.ui.plots.figure import BLANK, Cell, Cells, Figure, Layer, Tone, cells_of

_TONES: tuple[Tone, ...] = get_args(Tone)
# plotext paints in numbered colours. Those from here on stand for our tones.
_FIRST_COLOUR = 16
_SPAN = re.compile(r"(?:\x1b\[38;5;(\d+)m|\x1b\[[\d;]*m)?([^\x1b]*)")


def paint(figure: Figure, width: int, height: int) -> Cells:
    """The layers alone, without ticks or legend."""
    import plotext  # slow, and the first frame has no plot

    canvas = plotext.figure
    plotext.terminal.limit(False, False)
    canvas.clear()
    canvas.plot_size(width, height)
    canvas.axes(False)
    canvas.canvas("default")
    canvas.ruler("x").lim(0, 1).ticks([])
    canvas.ruler("y").lim(0, 1).ticks([])
    for layer in figure.layers:
        x, y = _on_unit_square(layer, figure)
        if not x:
            continue
        marker = plotext.marker(
            layer.symbol or "braille",
            pixel=plotext.pixel(_FIRST_COLOUR + _TONES.index(layer.tone)),
        )
        canvas.draw(canvas.signal(x, y, marker=marker).lines(layer.shape == "line"))
    lines = canvas.build().string().split("\n")
    return [_parsed(line, width) for line in (lines + [""] * height)[:height]]


def _on_unit_square(layer: Layer, figure: Figure) -> list[list[float]]:
    # One NaN aborts the process inside plotext, and a point far outside the limits stalls it.
    finite = np.isfinite(layer.x) & np.isfinite(layer.y)
    return [
        ((values[finite].clip(axis.low, axis.high) - axis.low) / (axis.high - axis.low)).tolist()
        for values, axis in ((layer.x, figure.x), (layer.y, figure.y))
    ]


def _parsed(line: str, width: int) -> list[Cell]:
    row = []
    for colour, text in _SPAN.findall(line):
        position = int(colour or 0) - _FIRST_COLOUR
        row += cells_of(text, _TONES[position] if 0 <= position < len(_TONES) else "text")
    return (row + [BLANK] * width)[:width]
