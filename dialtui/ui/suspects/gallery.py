"""Thumbnails with captions, a page at a time. Each is drawn once."""

from textual.content import Content
from textual.events import Click
from textual.geometry import Region
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from dialtui.ui.listing import Listing
from dialtui.ui.suspects.evidence import Evidence
from dialtui.ui.suspects.thumbnail import in_characters, in_colour
from dialtui.ui.words import fitted, plain

GAP = 2
LEAST_SIDE = 12


class Gallery(Widget):
    ALLOW_SELECT = False

    def __init__(self) -> None:
        super().__init__()
        self.columns = self.rows = 1
        self._evidence = Evidence("")
        self._cursor = self._first = 0
        self._side, self._tile_height = LEAST_SIDE, 1
        self._in_colour = True
        self._pictures: dict[int, list[Strip]] = {}
        self._page: object = None

    def show(self, evidence: Evidence, cursor: int, large: bool, in_colour: bool) -> None:
        self._lay_out(evidence, large)
        self._evidence, self._in_colour = evidence, in_colour
        room = self.columns * self.rows
        self._first = cursor // room * room
        page = (evidence, self._first, self._side, self.size, in_colour, self.app.theme)
        if page != self._page:
            self._page, self._pictures = page, {}
            self.refresh()
        elif cursor != self._cursor:
            for row in range(self.rows):
                self.refresh(
                    Region(0, row * self._tile_height + self._side // 2, self.size.width, 1)
                )
        self._cursor = cursor

    def render_line(self, y: int) -> Strip:
        row, level = divmod(y, self._tile_height)
        first = self._first + row * self.columns
        positions = range(first, min(first + self.columns, len(self._evidence.tiles)))
        gap = Strip.blank(GAP, self.rich_style)
        parts = [part for n in positions if row < self.rows for part in (gap, self._line(n, level))]
        return Strip.join(parts).adjust_cell_length(self.size.width, self.rich_style)

    def on_click(self, click: Click) -> None:
        column, row = click.x // (self._side + GAP), click.y // self._tile_height
        if column < self.columns and row < self.rows:
            position = self._first + row * self.columns + column
            self.post_message(Listing.Pointed(position, click.chain))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(Listing.Pointed(self._cursor + self.columns))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(Listing.Pointed(self._cursor - self.columns))

    def _lay_out(self, evidence: Evidence, large: bool) -> None:
        """Images keep their own size where two rows of them fit or, when large, one."""
        (width, height), tile = self.size, evidence.tiles[0]
        captions = len(tile.caption)
        side = min(tile.image.width, 2 * (height // (1 if large else 2) - captions))
        if evidence.columns and not large:
            side = min(side, width // evidence.columns - GAP)
        self._side = max(LEAST_SIDE, side // 2 * 2)
        self._tile_height = self._side // 2 + captions
        self.columns = max(1, min(width // (self._side + GAP), evidence.columns or width))
        self.rows = max(1, height // self._tile_height)

    def _line(self, position: int, level: int) -> Strip:
        tile, side = self._evidence.tiles[position], self._side
        if level >= side // 2:
            caption = _squeezed(tile.caption[level - side // 2], side - 1)
            if position == self._cursor and level == side // 2:
                caption = fitted(plain(f"▸{caption.plain}"), side).stylize("bold reverse $primary")
            strips = Visual.to_strips(
                self, fitted(caption, side), side, 1, self.visual_style, pad=True
            )
            return strips[0]
        if position not in self._pictures:
            self._pictures[position] = (
                in_colour(tile.image, side)
                if self._in_colour
                else in_characters(tile.image, side, self.rich_style)
            )
        return self._pictures[position][level]


def _squeezed(caption: Content, width: int) -> Content:
    """Class names often share their beginnings, so the middle gives way."""
    if len(caption) <= width:
        return caption
    start = width // 2
    return caption[:start] + "…" + caption[len(caption) - (width - start - 1) :]
