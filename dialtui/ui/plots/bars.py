"""Bars in eighths of a cell, which is finer than plotext draws them."""

import itertools
import math

from dialtui.ui.plots.figure import Cell, Cells, Tone

_EIGHTHS = " ▁▂▃▄▅▆▇█"


def bars(columns: list[tuple[float, Tone]], height: int) -> Cells:
    """Each column is filled to a share of the height. Any share above 0 can be seen."""

    def cell(share: float, tone: Tone, level: int) -> Cell:
        return _EIGHTHS[min(max(math.ceil(8 * share * height) - 8 * level, 0), 8)], tone

    return [[cell(*column, level) for column in columns] for level in reversed(range(height))]


def bar_spans(count: int, width: int) -> list[slice]:
    """Which of `count` bars fall in each column."""
    firsts = [column * count // width for column in range(width + 1)]
    return [slice(first, max(first + 1, end)) for first, end in itertools.pairwise(firsts)]
