"""A report's chart as text to print. Nothing here loads Textual."""

from itertools import groupby

from dialtui.report.chart import Chart
from dialtui.ui.ascii import as_ascii, needs_ascii
from dialtui.ui.plots.chart_figure import chart_figure, chart_title
from dialtui.ui.plots.figure import BLANK, Cell, Tone
from dialtui.ui.plots.frame import framed
from dialtui.ui.plots.plotext_adapter import paint

# From the 16 colours, which the user's terminal has suited to its background.
_CODES: dict[Tone, int] = {"first": 36, "second": 33, "third": 32, "fourth": 35, "fifth": 31}


def chart_text(chart: Chart, width: int, height: int, colour: bool) -> str:
    """`height` lines, of which the first is the title."""
    rows = framed(chart_figure(chart), width, height - 1, paint)
    text = "\n".join([chart_title(chart)[:width], *(_line(row[:width], colour) for row in rows)])
    return as_ascii(text) if needs_ascii() else text


def _line(row: list[Cell], colour: bool) -> str:
    line = ""
    for tone, span in groupby(row, key=lambda cell: BLANK[1] if cell[0] == " " else cell[1]):
        text = "".join(character for character, _ in span)
        line += f"\x1b[{_CODES[tone]}m{text}\x1b[0m" if colour and tone in _CODES else text
    return line.rstrip()
