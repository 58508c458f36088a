"""What surrounds a plot's lines: the legend, the ticks, the tags, shades and the cursor."""

import math
import textwrap
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from dialtui.ui.plots.figure import BLANK, Cell, Cells, Figure, cells_of

Painter = Callable[[Figure, int, int], Cells]
_GAP = [BLANK] * 2
_MOST_TAGS = 3  # in one row


class Layout(NamedTuple):
    legend: Cells
    ticks: dict[int, str]
    gutter: int  # the cells to the left of the plot
    columns: int
    rows: int


def layout_of(figure: Figure, width: int, height: int) -> Layout:
    legend = _legend(figure, width)
    if len(legend) > (most := max(2, height // 2)):
        legend[most - 1 :] = [cells_of("… more in a larger view", "muted")]
    rows = height - len(legend) - (figure.x.label is not None)
    ticks = figure.y.ticks(rows, spacing=2 if rows < 10 else 3) if rows > 1 else {}
    if figure.y.label and ticks and max(ticks) < rows - 2:
        ticks[rows - 1] = figure.y.label(figure.y.high)
    gutter = max(4, *(len(label) + 1 for label in ticks.values())) if ticks else 0
    margin = min(sum(bool(layer.tag) for layer in figure.layers), _MOST_TAGS)
    return Layout(legend, ticks, gutter, width - gutter - margin, rows)


def framed(figure: Figure, width: int, height: int, painter: Painter) -> Cells:
    legend, ticks, gutter, columns, rows = layout_of(figure, width, height)
    if rows < 2 or columns < 8:
        return legend
    body = [row + [BLANK] * (width - gutter - columns) for row in painter(figure, columns, rows)]
    _shade(body, figure, columns)
    _tag_lines(body, figure, columns)
    if figure.cursor is not None:
        _fill_blanks(body, figure.x.cell(figure.cursor, columns), range(rows), ("┊", "text"))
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


def _shade(body: Cells, figure: Figure, columns: int) -> None:
    for shade in figure.shades:
        import numpy as np

        first, last = (figure.x.cell(x, columns) for x in shade.x[[0, -1]])
        for column in range(first, last + 1):
            x = figure.x.value(column, columns)
            low, high = (
                figure.y.cell(float(np.interp(x, shade.x, edge)), len(body))
                for edge in (shade.low, shade.high)
            )
            _fill_blanks(body, column, range(low, high + 1), ("░", shade.tone))


def _fill_blanks(body: Cells, column: int, levels: range, cell: Cell) -> None:
    for level in levels:
        row = body[-1 - level]
        if row[column][0] == cell[0] == "░":
            row[column] = ("░", "muted")  # it belongs to neither alone
        elif row[column][0] in " ░":
            row[column] = cell


def _tag_lines(body: Cells, figure: Figure, columns: int) -> None:
    """Tags that share a row stand side by side, the highest line's first."""
    ends = [
        (layer.y[-1], layer.x[-1], layer.tag, layer.tone)
        for layer in figure.layers
        if layer.tag and len(layer.y) and math.isfinite(layer.y[-1])
    ]
    taken: Counter[int] = Counter()
    for y, x, tag, tone in sorted(ends, reverse=True):
        level = figure.y.cell(y, len(body))
        taken[level] += 1
        if taken[level] <= _MOST_TAGS:
            body[-1 - level][figure.x.cell(x, columns) + taken[level]] = (tag, tone)


def _x_labels(figure: Figure, columns: int) -> list[Cell]:
    ticks = figure.x.ticks(columns, spacing=7)
    room = max(6, columns // max(1, len(ticks)) - 1)
    line = ""
    for column, label in sorted(ticks.items()):
        label = label if len(label) <= room else label[: room - 1] + "…"
        start = max(0, min(column - len(label) // 2, columns - len(label)))
        if start > len(line) or not line:
            line = line.ljust(start) + label
    return cells_of(line, "muted")
