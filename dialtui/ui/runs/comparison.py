"""The chosen runs' curves, beside the settings in which they differ."""

from collections.abc import Callable
from functools import partial

from textual.app import ComposeResult
from textual.containers import Horizontal, VerticalScroll

from dialtui.ui.background import Slow
from dialtui.ui.plots.canvas import Canvas
from dialtui.ui.plots.lens import Lens
from dialtui.ui.plots.plotext_adapter import paint
from dialtui.ui.runs.overlay import Comparison, Overlay
from dialtui.ui.runs.record import Record
from dialtui.ui.words import Words


class ComparisonPane(Horizontal):
    def __init__(self, on_news: Callable[[], object]) -> None:
        super().__init__()
        self.over_seeds, self.turn = True, 0
        self.settings = VerticalScroll(id="diff", classes="box", can_focus=False)
        self._canvas, self._text = Canvas(paint), Words()
        self._overlay, self._comparison = Overlay(), Slow[Comparison](self, on_news)
        self._shown: Comparison | None = None

    def compose(self) -> ComposeResult:
        yield self._canvas
        with self.settings:
            yield self._text

    def show(self, records: list[Record], lens: Lens) -> None:
        options = (self.over_seeds, self.turn, lens)
        question = ([(record.id, record.changed) for record in records], options)
        comparison = self._comparison.ask(
            question, partial(self._overlay.compare, records, *options)
        )
        if comparison and comparison is not self._shown:
            self._shown = comparison
            grouping = "mean ± sd over seeds" if self.over_seeds else "each run"
            how = ", ".join(filter(None, (grouping * (len(records) > 1), lens.title)))
            self._canvas.name_as(comparison.title, how)
            self._canvas.show(comparison.figure)
            self.settings.border_title = "Differences" if comparison.is_diff else "Settings"
            self._text.show(*comparison.lines)
