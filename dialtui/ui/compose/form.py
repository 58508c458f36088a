"""The mode, and below it that mode's sheet, which is built when it is first needed."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.rows import FieldRow, ModeRow
from dialtui.ui.compose.sections import MODE
from dialtui.ui.compose.sheet import Sheet


class Form(VerticalScroll, can_focus=False):
    def __init__(self, draft: Draft, on_news: Callable[[], object]) -> None:
        super().__init__()
        self._draft, self._on_news = draft, on_news
        self.mode_row, self.sheet = ModeRow(draft, MODE), Sheet(draft, on_news)
        self._sheets = {draft.mode: self.sheet}

    @property
    def rows(self) -> list[FieldRow]:
        return [self.mode_row, *self.sheet.rows]

    def compose(self) -> ComposeResult:
        yield self.mode_row
        yield self.sheet

    def follow_mode(self) -> None:
        mode = self._draft.mode
        if mode not in self._sheets:
            self._sheets[mode] = Sheet(self._draft, self._on_news)
            self.mount(self._sheets[mode])
        if self._sheets[mode] is not self.sheet:
            self.sheet.display = False
            self.sheet = self._sheets[mode]
            self.sheet.display = True
