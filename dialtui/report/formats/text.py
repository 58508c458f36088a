"""Aligned columns, for terminals and logs."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len

from dialtui.phrases import printable
from dialtui.report.cells import Grid, is_heading
from dialtui.report.grids import grids
from dialtui.report.notes import notes
from dialtui.report.results import Report

_GAP = "  "
MORE = "`dialtui report ID --all` gives the other tests."


def render(report: Report, width: int | None = None, brief: bool = True) -> str:
    shown = grids(report, brief)
    narrowed = (_narrowed(_indented(grid), width) for grid in shown)
    tables = ["\n".join([printable(grid.title), *_fitted(grid, width)]) for grid in narrowed]
    is_cut = brief and shown != grids(report)
    foot = "\n".join(map(printable, notes(report) + [MORE] * is_cut))
    return "\n\n".join([*tables, foot]).rstrip() + "\n"


def aligned(header: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Never cut short, so that an id can always be copied."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return [
        _GAP.join(c + " " * (w - cell_len(c)) for c, w in zip(line, widths, strict=True)).rstrip()
        for line in lines
    ]


def _indented(grid: Grid) -> Grid:
    """Rows stand in from their heading, and figures leave room for their column's minus signs."""
    signed = [any(re.match(r"-\d", c) for c in column) for column in zip(*grid.rows, strict=True)]
    rows, indent = [], ""
    for row in grid.rows:
        cells = [" " * (on and c[:1].isdigit()) + c for c, on in zip(row, signed, strict=True)]
        rows.append(row if is_heading(row) else [indent + row[0], *cells[1:]])
        indent = " " if is_heading(row) else indent
    return Grid(grid.title, grid.header, rows)


def _narrowed(grid: Grid, width: int | None) -> Grid:
    """Where room is short, a number of seeds that all rows share moves into the title."""
    seeds = {row[-1] for row in grid.rows if row[-1]}
    if not width or len(seeds) != 1 or cell_len(aligned(grid.header, grid.rows)[1]) <= width:
        return grid
    title = f"{grid.title} (seeds: {seeds.pop()})"
    return Grid(title, grid.header[:-1], [row[:-1] for row in grid.rows])


def _fitted(grid: Grid, width: int | None) -> Iterator[str]:
    """Columns that do not fit go on below, with the row names again."""
    names, *columns = zip(grid.header, *grid.rows, strict=True)
    parts: list[list[tuple[str, ...]]] = [[]]
    for column in columns:
        needed = sum(max(map(cell_len, c)) + len(_GAP) for c in (names, *parts[-1], column))
        if width and parts[-1] and needed - len(_GAP) > width:
            parts.append([])
        parts[-1].append(column)
    for number, part in enumerate(parts):
        header, *rows = zip(names, *part, strict=True)
        yield from [""] * (number > 0) + aligned(header, rows)
