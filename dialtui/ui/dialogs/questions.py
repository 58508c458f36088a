"""A few values to type."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from dialtui.errors import InputError
from dialtui.phrases import printable
from dialtui.ui.dialogs.dialog import Dialog
from dialtui.ui.entry import Entry
from dialtui.ui.keys import key
from dialtui.ui.words import MUTED, Words, plain

# From the answers to what is done once the dialog has closed. An InputError keeps it open.
Reading = Callable[[list[str]], Callable[[], object]]


class Questions(Dialog):
    BINDINGS: ClassVar = [
        key("up,shift+tab", "move(-1)"),
        key("down,tab", "move(1)"),
        key("enter", "accept", label="go ahead"),
    ]

    def __init__(self, title: str, about: str, asked: dict[str, str], read: Reading) -> None:
        """`asked` maps each label to the answer that is proposed."""
        super().__init__(title)
        self._about, self._read = about, read
        self._entries = {label: Entry(printable(value)) for label, value in asked.items()}
        self._error = Words(classes="about")

    def body(self) -> ComposeResult:
        yield Static(plain(self._about, MUTED), classes="about")
        for label, entry in self._entries.items():
            with Horizontal(classes="question"):
                yield Static(plain(label))
                yield entry
        yield self._error

    def action_move(self, by: int) -> None:
        self.focus_next(Entry) if by > 0 else self.focus_previous(Entry)

    async def action_accept(self) -> None:
        try:
            then = self._read([await entry.typed() for entry in self._entries.values()])
        except InputError as error:
            self._error.show(plain(f"✗ {error}", "$error"))
        else:
            await self.close_and(then)
