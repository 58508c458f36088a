"""The keys that work on a screen, read from its bindings."""

from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Static

from dialtui.ui.page import Page


class Help(ModalScreen[None]):
    BINDINGS: ClassVar = [Binding("escape,question_mark,q", "dismiss")]

    def __init__(self, page: Page) -> None:
        super().__init__()
        self._about = page.ABOUT
        self._keys: dict[str, list[str]] = {}
        for active in page.active_bindings.values():
            if meaning := active.binding.tooltip:
                keys = self._keys.setdefault(meaning, [])
                if (key := page.app.get_key_display(active.binding)) not in keys:
                    keys.append(key)

    def compose(self) -> ComposeResult:
        table = Table.grid(padding=(0, 2))
        for meaning, keys in self._keys.items():
            table.add_row(Text(" ".join(keys), "bold"), Text(meaning))
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = "Help", "esc closes"
            yield Static(self._about, id="about", markup=False)
            yield Static(table)
