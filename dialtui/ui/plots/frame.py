"""What surrounds a plot: the legend, the ticks and the tags of its lines."""

import textwrap
from collections import Counter
from collections.abc import Callable

import numpy as np

from dialtui.ui.plots.figure import BLANK, Cell, Cells, Figure, cells_of

Painter = Callable[[Figure, int, int], Cells]
_GAP = [BLANK] * 2
_MOST_TAGS = 3  # in one row


def framed(figure: Figure, width: int, height: int, painter: Painter) -> Cells:
    legend = _legend(figure, width)
    rows = height - len(legend) - (figure.x.label is not None)
    ticks = figure.y.ticks(rows, spacing=2 if rows < 10 else 3) if rows > 1 else {}
    if figure.y.label and ticks and max(ticks) < rows - 2:
        ticks[rows - 1] = figure.y.label(figure.y.high)
    gutter = max(4, *(len(label) + 1 for label in ticks.values())) if ticks else 0
    margin = min(sum(bool(layer.tag) for layer in figure.layers), _MOST_TAGS)
    columns = width - gutter - margin
    if rows < 2 or columns < 8:
        return legend
    body = [row + [BLANK] * margin for row in painter(figure, columns, rows)]
    _tag_lines(body, figure, columns)
    if ticks:
        for level, row in enumerate(reversed(body)):
            label = ticks.get(level, "")
            row[:0] = [*cells_of(label.rjust(gutter - 1), "muted"), ("┤" if label else "│", "rule")]
    return [*legend, *body, [BLANK] * gutter + _x_labels(figure, columns)]


def centred(message: str, width: int, height: int) -> Cells:
    lines = textwrap.wrap(message, max(1, width - 2))
    above = [""] * ((height - len(lines)) // 2)
    return [cells_of(line.center(width), "muted") for line in above + lines]


def _legend(figure: Figure, width: int) -> Cells:
    entries = [
        cells_of(f"{entry.tag} {entry.label}".lstrip(), entry.tone)
        + cells_of(f" {entry.value}".rstrip(), "text")
        for entry in figure.legend
    ]
    if figure.warning:
        entries.insert(0, cells_of(f"! {figure.warning}", "alarm"))
    lines: Cells = []
    for entry in entries:
        if lines and len(lines[-1]) + len(_GAP) + len(entry) <= width:
            lines[-1] += _GAP + entry
        else:
            lines.append(entry)
    return lines


def _tag_lines(body: Cells, figure: Figure, columns: int) -> None:
    """Tags that share a row stand side by side, the highest line's first."""
    ends = [
        (layer.y[finite[-1]], layer.x[finite[-1]], layer.tag, layer.tone)
        for layer in figure.layers
        if layer.tag and len(finite := np.flatnonzero(np.isfinite(layer.y)))
    ]
    taken: Counter[int] = Counter()
    for y, x, tag, tone in sorted(ends, reverse=True):
        level = figure.y.cell(y, len(body))
        taken[level] += 1
        if taken[level] <= _MOST_TAGS:
            body[-1 - level][figure.x.cell(x, columns) + taken[level]] = (tag, tone)


def _x_labels(figure: Figure, columns: int) -> list[Cell]:
    line = ""
    for column, label in figure.x.ticks(columns, spacing=7).items():
        start = max(0, min(column - len(label) // 2, columns - len(label)))
        if start > len(line) or not line:
            line = line.ljust(start) + label
    return cells_of(line, "muted")
