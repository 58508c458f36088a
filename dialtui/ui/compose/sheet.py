"""One mode's fields, in boxes."""

import asyncio
from collections.abc import Callable, Iterator

from textual.app import ComposeResult
from textual.containers import Vertical

from dialtui.ui.background import drawn, spawn
from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.rows import LABEL_WIDTH, FieldRow
from dialtui.ui.compose.sections import COMMON, Sections, other_sections

_LONG_LABEL_WIDTH = 20


class Sheet(Vertical):
    def __init__(self, draft: Draft, on_news: Callable[[], object]) -> None:
        super().__init__()
        self.rows: list[FieldRow] = []
        self.has_common, self.has_all = asyncio.Event(), asyncio.Event()
        self._draft, self._mode, self._on_news = draft, draft.mode, on_news

    def compose(self) -> ComposeResult:
        for box, rows in self._boxes(COMMON[self._mode], LABEL_WIDTH):
            self.rows += rows
            yield box

    def on_mount(self) -> None:
        self.has_common.set()
        spawn(self, self._add_others)

    async def _add_others(self) -> None:
        """They lie below the sheet's first frame, which need not wait for them."""
        await drawn(self)
        for box, rows in self._boxes(other_sections(self._mode), _LONG_LABEL_WIDTH):
            await self.mount(box)  # one at a time, with keys answered in between
            self.rows += rows
        self.has_all.set()
        self._on_news()

    def _boxes(self, sections: Sections, width: int) -> Iterator[tuple[Vertical, list[FieldRow]]]:
        for title, fields in sections.items():
            rows = [FieldRow(self._draft, field, width) for field in fields]
            box = Vertical(*rows, classes="box")
            box.border_title = title
            yield box, rows
