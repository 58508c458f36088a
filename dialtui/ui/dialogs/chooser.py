"""A list to choose from, which typing narrows."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.content import Content

from dialtui.ui.dialogs.dialog import Dialog
from dialtui.ui.dialogs.option import Option, matching
from dialtui.ui.entry import Entry
from dialtui.ui.keys import key
from dialtui.ui.listing import Listing, within
from dialtui.ui.words import MUTED, Words, plain

_PAGE = 10
_WIDEST_LABEL = 60


class Chooser(Dialog):
    BINDINGS: ClassVar = [
        key("up", "move(-1)"),
        key("down", "move(1)", label="move", shown_as="↑↓"),
        key("pageup", f"move(-{_PAGE})"),
        key("pagedown", f"move({_PAGE})"),
        key("enter", "choose", label="choose"),
    ]

    def __init__(self, title: str, options: list[Option]) -> None:
        super().__init__(title)
        self.entry = Entry(placeholder="Type to search")
        self._all, self._cursor = options, 0
        self._options: list[Option] = []
        self._text: str | None = None
        self._list, self._detail = Listing(), Words(id="detail-of-choice")

    def options(self, text: str) -> list[Option]:
        return matching(self._all, text)

    def body(self) -> ComposeResult:
        yield self.entry
        yield self._list
        yield self._detail

    def on_mount(self) -> None:
        self._show()

    def on_input_changed(self) -> None:
        self._show()

    def on_listing_pointed(self, pointed: Listing.Pointed) -> None:
        self._cursor = pointed.position
        self._show()
        if pointed.clicks:
            self.app.call_later(self.action_choose)

    async def action_move(self, by: int) -> None:
        await self._catch_up()
        self._cursor += by
        self._show()

    async def action_choose(self) -> None:
        await self._catch_up()
        if self._options:
            await self.take(self._options[self._cursor])

    async def take(self, option: Option) -> None:
        await self.close_and(option.choose)

    async def _catch_up(self) -> None:
        await self.entry.typed()
        self._show()

    def _show(self) -> None:
        if self.entry.value != self._text:
            self._text, self._cursor = self.entry.value, 0
            self._options = self.options(self._text)
        options = self._options
        self._cursor = within(self._cursor, len(options))
        width = min(max((len(option.label) for option in options), default=0), _WIDEST_LABEL)

        def line(position: int) -> Content:
            option = options[position]
            return plain(f" {option.label.ljust(width)}  ") + plain(option.note, MUTED)

        self._list.show(len(options), self._cursor, line)
        detail = options[self._cursor].detail if options else "Nothing matches."
        self._detail.show(plain(detail or " ", MUTED))
