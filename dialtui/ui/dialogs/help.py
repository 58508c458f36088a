"""What a screen is for, and its keys."""

from textual.content import Content

from dialtui.ui.dialogs.reader import Reader
from dialtui.ui.keys import keys_of, name_of
from dialtui.ui.page import Page
from dialtui.ui.words import plain


class Help(Reader):
    def __init__(self, page: Page) -> None:
        super().__init__("Help")
        keys: dict[str, list[str]] = {}
        for active in keys_of(page):
            if meaning := active.binding.tooltip:
                # The tabs say which digit is which.
                meaning = "Go to a screen" if active.binding.key.isdigit() else meaning
                keys.setdefault(meaning, []).append(name_of(active.binding))
        self._lines = [plain(page.ABOUT), Content()] + [
            plain(f"{' '.join(names):<11}", "bold $primary") + plain(meaning)
            for meaning, names in keys.items()
        ]

    def on_mount(self) -> None:
        self.text.show(*self._lines)
