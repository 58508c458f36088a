"""booktabs tables, in a file that compiles alone and can also be \\input into a paper."""

import re

from pylatexenc.latexencode import unicode_to_latex

from dialtui.phrases import printable
from dialtui.report.cells import Grid, is_heading
from dialtui.report.grids import grids
from dialtui.report.notes import notes
from dialtui.report.results import Report

_OPENING = r"""% Compile this file, or \input it into a document that uses booktabs and graphicx.
\makeatletter
\ifx\document\@notprerr
\def\dialtuiend{}
\else
\documentclass{article}
\usepackage{booktabs,graphicx}
\def\dialtuiend{\end{document}}
\begin{document}
\fi
\makeatother
"""
# In LaTeX's default encoding, these would print as other characters or not at all.
_SPECIAL = {"|": r"\textbar{}", '"': "''", "±": r"$\pm$", "†": r"$\dagger$", "‡": r"$\ddagger$"}
_ACCENTS = tuple(f"\\{mark}" for mark in (*"'`^\"~=.", "c{", "v{", "u{", "H{", "r{", "ss"))
_ASCII_COMMANDS = "\\{}$&#^_%~<>"


def render(report: Report) -> str:
    footnote = "\\par\n".join(map(_escaped, notes(report)))
    tables = "".join(_table(grid, footnote) for grid in grids(report))
    return f"{_OPENING}{tables}\\dialtuiend\n"


def _table(grid: Grid, footnote: str) -> str:
    header, *rows = map(_row, (grid.header, *grid.rows))
    lines = [
        r"\begin{table}[ht]",
        rf"\caption{{{_escaped(grid.title)}}}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{l{'r' * (len(grid.header) - 1)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\par\smallskip\raggedright\footnotesize {footnote}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _row(cells: list[str]) -> str:
    if is_heading(cells):
        return rf"\addlinespace\emph{{{_escaped(cells[0])}}} \\"
    # Without {}, a name that starts with [ or * would be read as an option of the line above.
    name, *figures = map(_escaped, cells)
    signed = (re.sub(r"(?<![\w.])-(?=\d)", "$-$", figure) for figure in figures)
    return "{}" + " & ".join([name, *signed]) + r" \\"


def _escaped(text: str) -> str:
    return "".join(map(_character, printable(text)))


def _character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if character.isascii() and character not in _ASCII_COMMANDS:
        return character
    command = unicode_to_latex(character, unknown_char_policy="keep", unknown_char_warning=False)
    # Other scripts need font encodings that a plain document lacks.
    prints = character.isascii() or command.startswith((r"\ensuremath", *_ACCENTS))
    return f"{{{command}}}" if prints else f"[U+{ord(character):04X}]"
