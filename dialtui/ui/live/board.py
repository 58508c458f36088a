"""The panels in a grid that suits the terminal, in pages where they do not all fit."""

import asyncio
import math
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Grid
from textual.events import Click
from textual.message import Message
from textual.widget import Widget

from dialtui.ui.background import spawn
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.live.panels import PANELS, Panel
from dialtui.ui.live.run_view import RunView
from dialtui.ui.live.watch import Watch
from dialtui.ui.plots.canvas import Canvas
from dialtui.ui.plots.figure import Figure
from dialtui.ui.plots.lens import Lens
from dialtui.ui.results.table import ReportTable

LEAST_WIDTH, LEAST_HEIGHT = 38, 9
MOST_COLUMNS = 3
TRACKS = 6  # the grid's columns, which 1, 2 or 3 panels share evenly
_PAUSE_SECONDS = 0.001  # between panels, in which keys are answered


class Board(Grid):
    @dataclass
    class Clicked(Message):
        share: float | None  # of the way along the steps, on a panel that was already chosen

    def __init__(self) -> None:
        super().__init__()
        self.zoomed = False
        self.pages = self._room = 1
        self._canvases = {panel: Canvas(panel.painter) for panel in PANELS}
        self._table = ReportTable()
        self._wanted: list[Widget] = []
        self._chosen: Widget = self._canvases[PANELS[0]]
        self._drawn: object = None
        self._undrawn: dict[Canvas, Figure | str] = {}
        self._has_undrawn = asyncio.Event()

    def compose(self) -> ComposeResult:
        for panel, canvas in self._canvases.items():
            canvas.name_as(panel.title)
            yield canvas
        yield self._table

    def on_mount(self) -> None:
        spawn(self, self._keep_drawing)

    def on_click(self, click: Click) -> None:
        clicked = next(
            (w for w in self._wanted if w.display and w.region.contains(*click.screen_offset)), None
        )
        if clicked:
            share = None
            if click.chain > 1:
                self.zoomed = not self.zoomed
            elif clicked is self._chosen and isinstance(clicked, Canvas):
                share = clicked.share_at(click.screen_x - clicked.content_region.x)
            self._chosen = clicked
            self.post_message(self.Clicked(share))

    @property
    def column_share(self) -> float:
        """About how much of the steps one column of the chosen panel covers."""
        return 1 / max(10, self._chosen.size.width - 8)

    def choose_next(self, by: int) -> None:
        if self._wanted:
            position = self._wanted.index(self._chosen) + by
            self._chosen = self._wanted[position % len(self._wanted)]

    def turn_page(self) -> None:
        if self._wanted:
            page = self._wanted.index(self._chosen) // self._room + 1
            self._chosen = self._wanted[page % self.pages * self._room]

    def scroll_table(self, by: int) -> None:
        self._table.scroll_relative(y=by, animate=False)

    def show(self, watch: Watch, view: RunView, lens: Lens, instead: str = "") -> None:
        """`instead` is what every panel says while the view is yet to be read."""
        state = (view, view.revision, lens, self._chosen, self.zoomed, self.size, instead)
        if state != self._drawn:
            self._drawn = state
            figures = {panel: None if instead else _drawing(panel, view, lens) for panel in PANELS}
            if not (instead and self._wanted):
                wanted = [panel for panel in PANELS if figures[panel] or panel.is_expected(view)]
                self._wanted = [*(self._canvases[panel] for panel in wanted), self._table]
            self._arrange()
            note = lens.title or f"parent to {view.first_step:,} in grey" * bool(view.parent)
            for panel, canvas in self._canvases.items():
                canvas.name_as(panel.title, note * (canvas is self._chosen))
                if canvas.display:
                    self._undrawn[canvas] = instead or figures[panel] or panel.waiting
            self._has_undrawn.set()
        if self._table.display:
            self._table.show(watch)

    async def _keep_drawing(self) -> None:
        while await self._has_undrawn.wait():
            while self._undrawn:
                canvas = next(iter(self._undrawn))
                canvas.show(self._undrawn.pop(canvas))
                await asyncio.sleep(_PAUSE_SECONDS)
            self._has_undrawn.clear()

    def _arrange(self) -> None:
        widgets = self._wanted
        if self._chosen not in widgets:
            self._chosen = widgets[0]
        columns = min(max(1, self.size.width // LEAST_WIDTH), MOST_COLUMNS)
        self._room = 1 if self.zoomed else columns * max(1, self.size.height // LEAST_HEIGHT)
        self.pages = math.ceil(len(widgets) / self._room)
        shown = widgets[widgets.index(self._chosen) // self._room * self._room :][: self._room]
        columns = min(columns, math.ceil(math.sqrt(len(shown))))
        for start in range(0, len(shown), columns):
            row = shown[start : start + columns]
            for widget in row:
                if widget.styles.column_span != TRACKS // len(row):
                    widget.styles.column_span = TRACKS // len(row)
        for child in self.children:
            if child.display != (child in shown):
                child.display = child in shown
            child.set_class(child is self._chosen, "-chosen")


def _drawing(panel: Panel, view: RunView, lens: Lens) -> Figure | str | None:
    try:
        return panel.draw(view, lens)
    except UNREADABLE as error:
        return f"Cannot draw this: {reason(error)}"
