"""What stands beside the form in regression: the pacing, and a task."""

from textual.app import ComposeResult
from textual.containers import Vertical

from dialtui.ui.compose.preview import Preview
from dialtui.ui.plots.canvas import Canvas
from dialtui.ui.plots.figure import Cells, Figure
from dialtui.ui.words import plain


class TaskPane(Vertical):
    BORDER_TITLE = "Pacing, and a task"

    def __init__(self) -> None:
        super().__init__(classes="box")
        self._pacing, self._example = Canvas(_paint), Canvas(_paint)

    def compose(self) -> ComposeResult:
        yield self._pacing
        yield self._example

    def show(self, preview: Preview | None) -> None:
        pictures = preview.pictures if preview else None
        self.border_subtitle = plain(pictures.of_run if pictures else "")
        is_refused = preview is not None and preview.error is not None
        lack = "The pictures need valid settings and data." * is_refused
        self._pacing.show(pictures.pacing if pictures else lack)
        self._example.show(pictures.task if pictures else "")


def _paint(figure: Figure, width: int, height: int) -> Cells:
    from dialtui.ui.plots.plotext_adapter import paint  # loaded by now, for the preview

    return paint(figure, width, height)
