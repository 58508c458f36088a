"""GitHub's Markdown."""

import re

from dialtui.phrases import printable
from dialtui.report.cells import is_heading
from dialtui.report.grids import grids
from dialtui.report.notes import notes
from dialtui.report.results import Report


def render(report: Report) -> str:
    lines = []
    for grid in grids(report):
        lines += [f"**{_escaped(grid.title)}**", "", _row(grid.header)]
        lines += ["|---" * len(grid.header) + "|", *map(_row, grid.rows), ""]
    return "\n".join(lines + [f"- {_escaped(note)}" for note in notes(report)]) + "\n"


def _row(cells: list[str]) -> str:
    name, *rest = map(_escaped, cells)
    return f"| {' | '.join([f'**{name}**' if is_heading(cells) else name, *rest])} |"


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", printable(text))
