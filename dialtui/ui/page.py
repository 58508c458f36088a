"""What every screen has: the tabs above, the keys below, and a regular look at the model."""

from collections import Counter
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, Static

from dialtui.ui.model import Model
from dialtui.ui.words import MUTED, Words, joined, plain


class Page(Screen[None]):
    ABOUT: ClassVar[str]  # for the help

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self._queue = Words(id="queue")
        self._composed = False

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self) -> None:
        """Bring the body up to date with the model."""
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Horizontal(id="tabs"):
            for number, mode in enumerate(self.app.MODES, 1):
                yield Tab(number, mode, chosen=mode == self.app.current_mode)
            yield self._queue
        yield from self.body()
        yield Footer()

    def on_mount(self) -> None:
        self._composed = True
        self.sync()

    def on_screen_resume(self) -> None:
        self.sync()

    def on_resize(self) -> None:
        self.call_after_refresh(self.sync)

    def sync(self) -> None:
        if not self._composed or not self.is_attached:
            return
        states = Counter(status.state for status in self.model.watch.statuses)
        counts = [f"{states[state]:,} {state}" for state in ("running", "queued") if states[state]]
        self._queue.show(joined([*map(plain, counts), plain("dialtui", MUTED)]))
        self.show()


class Tab(Static):
    def __init__(self, number: int, mode: str, chosen: bool) -> None:
        super().__init__(Content(f" {number} {mode.title()} "), classes="chosen" if chosen else "")
        self._mode = mode

    def on_click(self) -> None:
        self.app.switch_mode(self._mode)
