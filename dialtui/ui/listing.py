"""A list of any length. Only the lines in view are made, and only changed ones are repainted."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.content import Content
from textual.events import Click
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from dialtui.ui.words import fitted, plain


class Listing(Widget):
    ALLOW_SELECT = False

    @dataclass
    class Pointed(Message):
        """The mouse has moved the cursor."""

        position: int
        clicks: int = 0  # none by the wheel
        x: int = 0

    def __init__(self) -> None:
        super().__init__()
        self._count = self._cursor = self._top = 0
        self._line: Callable[[int], Content] = lambda position: Content()
        self._lines: list[Content] = []

    def show(self, count: int, cursor: int, line: Callable[[int], Content]) -> None:
        self._count, self._cursor, self._line = count, cursor, line
        width, height = self.size
        self._top = max(0, min(max(self._top, cursor - height + 1), cursor, count - height))
        before = self._lines
        self._lines = [
            self._made(n, width) for n in range(self._top, min(count, self._top + height))
        ]
        for y in range(max(len(before), len(self._lines))):
            if y >= min(len(before), len(self._lines)) or not before[y].is_same(self._lines[y]):
                self.refresh(Region(0, y, width, 1))

    def render_line(self, y: int) -> Strip:
        width = self.size.width
        if y >= len(self._lines):
            return Strip.blank(width, self.rich_style)
        strips = Visual.to_strips(self, self._lines[y], width, 1, self.visual_style, pad=True)
        return strips[0] if strips else Strip.blank(width, self.rich_style)

    def on_resize(self) -> None:
        self.show(self._count, self._cursor, self._line)

    def on_click(self, click: Click) -> None:
        offset = click.get_content_offset(self)
        if offset is not None and offset.y < len(self._lines):
            self.post_message(self.Pointed(self._top + offset.y, click.chain, offset.x))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Pointed(self._cursor + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Pointed(self._cursor - 1))

    def _made(self, position: int, width: int) -> Content:
        if position != self._cursor:
            return fitted(" " + self._line(position), width)
        line = fitted(plain("▸", "$primary") + self._line(position), width)
        return line.stylize_before("bold on $panel")


def within(position: int, count: int) -> int:
    return max(0, min(position, count - 1))
