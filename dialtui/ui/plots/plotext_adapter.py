"""The only module that uses plotext. Its one figure is global, so call this from one thread."""

import re
from functools import lru_cache
from typing import NamedTuple, get_args

import numpy as np

from dialtui.ui.plots.figure import BLANK, Cell, Cells, Figure, Layer, Tone

_TONES: tuple[Tone, ...] = get_args(Tone)
# plotext paints in numbered colours. Those from here on stand for our tones.
_FIRST_COLOUR = 16
_SPAN = re.compile(r"(?:\x1b\[38;5;(\d+)m|\x1b\[[\d;]*m)?([^\x1b]*)")


class _Dots(NamedTuple):
    """A layer at the terminal's resolution, where most new points change nothing."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    tone: Tone
    marker: str
    joined: bool


def paint(figure: Figure, width: int, height: int) -> Cells:
    """The layers alone, without ticks or legend."""
    layers = (_dots(layer, figure, width, height) for layer in figure.layers)
    return _painted(tuple(dots for dots in layers if dots.x), width, height)


def warm_up() -> None:
    import plotext  # noqa: F401


@lru_cache(32)
def _painted(layers: tuple[_Dots, ...], width: int, height: int) -> Cells:
    import plotext  # slow, and the first frame has no plot

    canvas = plotext.figure
    plotext.terminal.limit(False, False)
    canvas.clear()
    canvas.plot_size(width, height)
    canvas.axes(False)
    canvas.canvas("default")
    canvas.ruler("x").lim(0, 1).ticks([])
    canvas.ruler("y").lim(0, 1).ticks([])
    for dots in layers:
        colour = plotext.pixel(_FIRST_COLOUR + _TONES.index(dots.tone))
        marker = plotext.marker(dots.marker, pixel=colour)
        canvas.draw(canvas.signal(list(dots.x), list(dots.y), marker=marker).lines(dots.joined))
    lines = canvas.build().string().split("\n")
    return [_parsed(line, width) for line in (lines + [""] * height)[:height]]


def _dots(layer: Layer, figure: Figure, width: int, height: int) -> _Dots:
    # One NaN aborts the process inside plotext, and a point far outside the limits stalls it.
    finite = np.isfinite(layer.x) & np.isfinite(layer.y)
    # A line that opens above the plot comes in from the top, instead of lying along it.
    if len(within := np.flatnonzero(layer.y <= figure.y.high)):
        finite[: max(0, within[0] - 1)] = False
    x, y = (
        ((values.clip(axis.low, axis.high) - axis.low) / (axis.high - axis.low) * dots).round()
        / dots
        for values, axis, dots in (
            (layer.x[finite], figure.x, 2 * max(1, width - 1)),
            (layer.y[finite], figure.y, 4 * max(1, height - 1)),
        )
    )
    joined = layer.shape == "line"
    if joined and len(x) > 2:
        # A column of dots needs only its lowest and highest.
        starts = np.flatnonzero(np.diff(x, prepend=-1))
        low, high = np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)
        ends = np.where(y[starts] > (low + high) / 2, [high, low], [low, high])
        needed = np.column_stack([np.ones(len(starts), bool), low != high]).ravel()
        x, y = np.repeat(x[starts], 2)[needed], ends.T.ravel()[needed]
    return _Dots(
        tuple(x.tolist()), tuple(y.tolist()), layer.tone, layer.symbol or "braille", joined
    )


def _parsed(line: str, width: int) -> list[Cell]:
    row: list[Cell] = []
    for colour, text in _SPAN.findall(line):
        position = int(colour or 0) - _FIRST_COLOUR
        tone = _TONES[position] if 0 <= position < len(_TONES) else "text"
        row += [BLANK if character in " \u2800" else (character, tone) for character in text]
    return (row + [BLANK] * width)[:width]
