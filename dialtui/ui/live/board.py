"""The panels in a grid that suits the terminal, in pages where they do not all fit."""

import math

from textual.app import ComposeResult
from textual.containers import Grid
from textual.widget import Widget

from dialtui.ui.live.panels import PANELS
from dialtui.ui.live.results import Results
from dialtui.ui.live.run_view import RunView
from dialtui.ui.live.watch import Watch
from dialtui.ui.plots.canvas import Canvas

LEAST_WIDTH, LEAST_HEIGHT = 38, 9
MOST_COLUMNS = 3
TRACKS = 6  # the grid's columns, which 1, 2 or 3 panels share evenly


class Board(Grid):
    def __init__(self) -> None:
        super().__init__()
        self.page, self.pages = 0, 1
        self._canvases = {panel: Canvas(panel.painter) for panel in PANELS}
        self._results = Results()
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        for panel, canvas in self._canvases.items():
            canvas.border_title = panel.title
            yield canvas
        yield self._results

    def show(self, watch: Watch, view: RunView) -> None:
        self._results.show(watch)
        state = (view, view.revision, watch.smooth, self.page, self.size)
        if state == self._drawn:
            return
        self._drawn = state
        figures = {panel: panel.draw(view, watch.smooth) for panel in PANELS}
        wanted = [panel for panel in PANELS if figures[panel] or panel.is_expected(view)]
        shown = self._arrange([*(self._canvases[panel] for panel in wanted), self._results])
        for panel, canvas in self._canvases.items():
            if canvas in shown:
                canvas.show(figures[panel] or panel.waiting)

    def _arrange(self, widgets: list[Widget]) -> list[Widget]:
        columns = min(max(1, self.size.width // LEAST_WIDTH), MOST_COLUMNS)
        room = columns * max(1, self.size.height // LEAST_HEIGHT)
        self.pages = math.ceil(len(widgets) / room)
        self.page %= self.pages
        shown = widgets[self.page * room :][:room]
        columns = min(columns, math.ceil(math.sqrt(len(shown))))
        for start in range(0, len(shown), columns):
            row = shown[start : start + columns]
            for widget in row:
                widget.styles.column_span = TRACKS // len(row)
        for child in self.children:
            child.display = child in shown
        return shown
