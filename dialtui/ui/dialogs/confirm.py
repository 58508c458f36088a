"""A question before anything is lost. Enter is no answer, since it is so often pressed twice."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.widgets import Static

from dialtui.ui.dialogs.dialog import Dialog
from dialtui.ui.keys import key
from dialtui.ui.words import plain


class Confirm(Dialog):
    BINDINGS: ClassVar = [key("y", "agree", label="yes"), key("n,escape", "close", label="no")]

    def __init__(self, title: str, question: str, then: Callable[[], object]) -> None:
        super().__init__(title)
        self._question, self._then = question, then

    def body(self) -> ComposeResult:
        yield Static(plain(self._question), classes="about")

    async def action_agree(self) -> None:
        await self.close_and(self._then)
