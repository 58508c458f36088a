"""What every dialog has: a title, its keys, and esc to leave."""

from collections.abc import Callable
from inspect import isawaitable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.events import Click
from textual.screen import ModalScreen

from dialtui.ui.key_line import KeyLine
from dialtui.ui.keys import key
from dialtui.ui.words import plain


class Dialog(ModalScreen[None], inherit_bindings=False):
    BINDINGS: ClassVar = [key("escape", "close", label="close")]

    def __init__(self, title: str) -> None:
        super().__init__()
        self.box = Vertical(id="dialog")
        self.box.border_title = plain(title)
        self._keys = KeyLine()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with self.box:
            yield from self.body()
            yield self._keys

    def on_mount(self) -> None:
        self._keys.offer()
        self.set_focus(next(iter(self.query("Entry")), None))

    def on_click(self, click: Click) -> None:
        if not self.box.region.contains(*click.screen_offset):
            self.app.call_later(self.action_close)

    async def action_close(self) -> None:
        if self.is_active:
            await self.app.pop_screen()

    async def close_and(self, then: Callable[[], object]) -> None:
        """Call it from the app's queue, since a dialog cannot wait for its own end."""
        if self.is_active:
            app = self.app
            await self.action_close()
            if isawaitable(outcome := then()):
                await outcome
            app.sync()  # type: ignore[attr-defined]
