"""What every screen has: the tabs above, the keys below, and a regular look at the model."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.events import ScreenResume
from textual.screen import Screen

from dialtui.ui.dialogs.option import Option
from dialtui.ui.header import header
from dialtui.ui.key_line import KeyLine
from dialtui.ui.model import Model
from dialtui.ui.words import MUTED, Words, plain

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench

WIDE, TALL = 120, 36


class Page(Screen[None], inherit_bindings=False):
    ABOUT: ClassVar[str]  # for the help
    AUTO_FOCUS = ""
    app: "Workbench"

    def __init__(self, model: Model) -> None:
        super().__init__()
        self.model = model
        self.notice = Words(id="notice")  # in the place of a body that has nothing to show
        self._header, self._keys = Words(id="header"), KeyLine()
        self._composed = False
        self._theme_changes = 0

    @property
    def is_laid_out(self) -> bool:
        return self._composed and self._header.size.width > 0

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def show(self) -> None:
        """Bring the body up to date with the model."""
        raise NotImplementedError

    def commands(self) -> Iterator[Option]:
        """For the palette, beside those that have keys."""
        yield from ()

    def compose(self) -> ComposeResult:
        self._class_by_size()
        yield self._header
        yield self.notice
        yield from self.body()
        yield self._keys

    def on_mount(self) -> None:
        self._composed, self._theme_changes = True, self.app.theme_changes
        self.sync()

    def on_screen_resume(self, resume: ScreenResume) -> None:
        # Textual would style every widget again, which is most of the cost of changing screens.
        resume.refresh_styles = self._theme_changes != self.app.theme_changes
        self._theme_changes = self.app.theme_changes
        self.sync()

    def on_resize(self) -> None:
        self._class_by_size()
        self.call_after_refresh(self.sync)

    def sync(self) -> None:
        if self._composed and self.is_attached and self.app.is_running and self.is_current:
            app = self.app
            self._header.show(header(self.model, app.MODES, app.current_mode, app.size.width))
            self.show()
            self._keys.offer()

    def say_instead(self, headline: str = "", advice: str = "") -> None:
        """Put a notice in the body's place or, without one, bring the body back."""
        self.notice.show(*([plain(headline, "bold"), plain(advice, MUTED)] if headline else []))
        if self.has_class("-empty") != bool(headline):
            self.set_class(bool(headline), "-empty")
            self.call_after_refresh(self.sync)  # the body learns its size

    def say_unless_watching(self) -> bool:
        """Whether there is an experiment to show."""
        watch, launching = self.model.watch, self.model.launching.text
        if launching:
            self.say_instead("Launching", launching)
        elif not watch.entries:
            headline = watch.problem or "Nothing has been launched yet."
            self.say_instead(headline, "ctrl+r launches what Compose holds.")
        return bool(watch.entries) and not launching

    def _class_by_size(self) -> None:
        """Textual's breakpoints come after the widgets, which would then be styled twice."""
        width, height = self.app.size
        self.set_class(width >= WIDE, "-wide")
        self.set_class(height >= TALL, "-tall")
