"""Text that may be longer than the screen."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from dialtui.ui.dialogs.dialog import Dialog
from dialtui.ui.keys import key
from dialtui.ui.words import Words


class Reader(Dialog):
    BINDINGS: ClassVar = [
        key("up", "scroll(-1)"),
        key("down", "scroll(1)", label="scroll", shown_as="↑↓"),
        key("pageup", "scroll(-15)"),
        key("pagedown,space", "scroll(15)"),
        key("q,l,question_mark", "close"),
    ]

    def __init__(self, title: str) -> None:
        super().__init__(title)
        self.text, self.scroller = Words(), VerticalScroll(can_focus=False)

    def body(self) -> ComposeResult:
        with self.scroller:
            yield self.text

    def action_scroll(self, by: int) -> None:
        self.scroller.scroll_relative(y=by, animate=False)
