"""Text on the screen. It is never read as markup, so users' names and paths stay as they are."""

from collections.abc import Iterable

from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from dialtui.phrases import printable

MUTED = "$muted"


def plain(text: str, style: str = "") -> Content:
    return Content.styled(printable(text), style)


def joined(parts: Iterable[Content], separator: str = " · ") -> Content:
    return Content.styled(separator, MUTED).join(part for part in parts if part)


def fitted(content: Content, width: int) -> Content:
    return content.truncate(max(1, width), ellipsis=True, pad=True)


def tail(text: str, width: int) -> str:
    """The end of a path says most."""
    return text if len(text) <= width else "…" + text[1 - max(width, 2) :]


def clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"@click": action}))


def bar(share: float, width: int, knob: str = "", style: str = "$primary") -> Content:
    """A progress bar or, with a knob, a slider."""
    track = width - len(knob)
    filled = round(min(max(share, 0), 1) * track)
    return plain("━" * filled + knob, style) + plain("─" * (track - filled), "$rule")


class Words(Static):
    """Lines that take no room while there are none, and are repainted only when they change."""

    def __init__(self, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes, markup=False)
        self._shown = Content()
        self.display = self.auto_links = False

    def show(self, *lines: Content) -> None:
        content = Content("\n").join(lines)
        if not content.is_same(self._shown):
            self._shown = content
            self.display = bool(content)
            # Laying the screen out again costs more than all else in a repaint.
            height, width = self.styles.height, self.styles.width
            self.update(
                content, layout=not height or height.is_auto or bool(width and width.is_auto)
            )
