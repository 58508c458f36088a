"""Results: the report's table and its sweep plots."""

from collections.abc import Iterator
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from dialtui.report.chart import Chart
from dialtui.ui.background import Slow
from dialtui.ui.dialogs.chooser import Chooser
from dialtui.ui.dialogs.option import Option
from dialtui.ui.keys import key
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.plots.canvas import Canvas
from dialtui.ui.plots.chart_figure import chart_figure, chart_title
from dialtui.ui.plots.plotext_adapter import paint, warm_up
from dialtui.ui.results.export import export_options
from dialtui.ui.results.table import ReportTable


class ResultsScreen(Page):
    ABOUT = (
        "Results fill in as runs end. The best setting is chosen by validation, never by the test. "
        "In a plot, a letter is a mean. Its bar is one standard deviation over seeds; with one "
        "seed, or along a regression's noise levels or sets, it is the 95% interval."
    )
    BINDINGS: ClassVar = [
        key("up", "move(-1)"),
        key("down", "move(1)", "Scroll the table", "scroll", "↑↓"),
        key("pageup", "move(-10)"),
        key("pagedown", "move(10)"),
        key("left", "turn(-1)"),
        key("right", "turn(1)", "Show the next plots", "plots", "←→"),
        key("z,enter", "zoom", "Show the table alone, the plots alone, or both", "zoom"),
        key("a", "all", "Show all of a regression's tables, or the main ones", "all"),
        key("x", "export", "Export the table or the figures", "export"),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._table = ReportTable(self.sync)
        self._canvases = [Canvas(paint), Canvas(paint)]
        self._plots = Horizontal(*self._canvases, id="charts")
        self._plotext = Slow[None](self, self.sync)
        self._page = self._zoom = 0
        self._drawn: object = None

    def body(self) -> ComposeResult:
        with Vertical(id="body"):
            yield self._table
            yield self._plots

    def show(self) -> None:
        if self.say_unless_watching():
            self.say_instead()
            self._table.show(self.model.watch)
            self._plotext.ask("loaded", warm_up)
            if self._plotext.question:
                self._show_charts(self._charts())

    def commands(self) -> Iterator[Option]:
        if (findings := self._table.findings) and findings.report:
            yield from export_options(self.app, findings.report)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        report = self._table.findings and self._table.findings.report
        is_useful = {
            "turn": len(self._charts()) > self._across(),
            "all": bool(report and report.fits),
        }
        return is_useful.get(action, True) and not self.has_class("-empty")

    def action_move(self, by: int) -> None:
        self._table.scroll_relative(y=by, animate=False)

    def action_turn(self, by: int) -> None:
        self._page += by
        self.sync()

    def action_zoom(self) -> None:
        self._zoom = (self._zoom + 1) % 3
        self._table.display, self._plots.display = self._zoom != 2, self._zoom != 1
        self._table.set_class(self._zoom == 1, "-alone")

    def action_all(self) -> None:
        self._table.brief = not self._table.brief
        self.sync()

    async def action_export(self) -> None:
        await self.app.push_screen(Chooser("Export", list(self.commands())))

    def _charts(self) -> list[Chart]:
        return self._table.findings.charts if self._table.findings else []

    def _across(self) -> int:
        return 2 if self.has_class("-wide") else 1

    def _show_charts(self, charts: list[Chart]) -> None:
        across = self._across()
        first = self._page % max(1, -(-len(charts) // across)) * across
        shown = charts[first : first + across]
        if (state := (shown, first, len(charts))) == self._drawn:
            return
        self._drawn = state
        for number, canvas in enumerate(self._canvases):
            canvas.display = number < max(1, len(shown))
            if number < len(shown):
                canvas.name_as(chart_title(shown[number]), f"{first + number + 1} of {len(charts)}")
                canvas.show(chart_figure(shown[number]))
            else:
                canvas.name_as("Test results")
                canvas.show("No run is done yet.")
