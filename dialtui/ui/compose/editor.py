"""The one place where the form takes text, laid over whichever row is being changed."""

from typing import ClassVar

from textual.suggester import SuggestFromList

from dialtui.phrases import printable
from dialtui.ui.compose.rows import FieldRow
from dialtui.ui.entry import Entry
from dialtui.ui.keys import key


class Editor(Entry):
    BINDINGS: ClassVar = [
        key("enter", "finish(True)", label="keep"),
        key("escape", "finish(False)", label="cancel"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.row: FieldRow | None = None
        self.display = self.select_on_focus = False
        self._untouched = ""

    def open(self, row: FieldRow, start: str = "") -> None:
        """With the row's text selected, or with the `start` of a new one."""
        self.row, self.display = row, True
        words = [choice for choice in row.field.choices if isinstance(choice, str)]
        self.suggester = SuggestFromList(words, case_sensitive=False)
        self.value = self._untouched = printable(row.field.text(row.draft))
        self.select_all()
        if start:
            self.replace(start, *self.selection)
        self.follow_row()
        self.screen.set_focus(self, scroll_visible=False)

    def follow_row(self) -> None:
        if self.row and (region := self.row.value_region).width > 0:
            self.styles.offset, self.styles.width = region.offset, region.width

    async def action_finish(self, keep: bool) -> None:
        if row := self.row:
            await self.typed()
            self.screen.set_focus(row)
            self._close(keep)

    def on_input_blurred(self) -> None:
        if self.screen.focused is not self:
            self._close(keep=True)

    def _close(self, keep: bool) -> None:
        row, self.row, self.display = self.row, None, False
        if row and keep and self.value != self._untouched:
            row.write(row.field.parse(self.value))
