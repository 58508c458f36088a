"""A widget that shows a figure, and sends the terminal only the cells that changed."""

from itertools import groupby
from typing import ClassVar, get_args

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from dialtui.ui.plots.figure import BLANK, Cells, Figure, Tone
from dialtui.ui.plots.frame import Painter, centred, framed, layout_of
from dialtui.ui.words import MUTED, plain


class Canvas(Widget):
    COMPONENT_CLASSES: ClassVar = {f"tone--{tone}" for tone in get_args(Tone)}
    ALLOW_SELECT = False

    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self._painter = painter
        self._subject: Figure | str = ""
        self._cells: Cells = []
        self._names = ("", "")

    def show(self, subject: Figure | str) -> None:
        """A figure, or a sentence on why there is none."""
        self._subject = subject
        before, self._cells = self._cells, self._drawn()
        if [len(row) for row in before] != [len(row) for row in self._cells]:
            self.refresh()
            return
        for y, (old, new) in enumerate(zip(before, self._cells, strict=True)):
            if old != new:
                changed = [x for x, cell in enumerate(new) if cell != old[x]]
                self.refresh(Region(changed[0], y, changed[-1] - changed[0] + 1, 1))

    def share_at(self, x: int) -> float:
        """How far along the figure's horizontal axis a column of the widget lies."""
        if isinstance(self._subject, str):
            return 0
        layout = layout_of(self._subject, *self.size)
        return (x - layout.gutter) / max(1, layout.columns - 1)

    def name_as(self, title: str, subtitle: str = "") -> None:
        if (title, subtitle) != self._names:
            self._names = (title, subtitle)
            self.border_title, self.border_subtitle = plain(title), plain(subtitle, MUTED)

    def on_resize(self) -> None:
        self.show(self._subject)

    def render_line(self, y: int) -> Strip:
        row = self._cells[y] if y < len(self._cells) else []
        segments = [
            Segment(
                "".join(character for character, _ in span),
                self.get_component_rich_style(f"tone--{tone}"),
            )
            for tone, span in groupby(row, key=lambda cell: cell[1])
        ]
        return Strip(segments).adjust_cell_length(self.size.width, self.rich_style)

    def _drawn(self) -> Cells:
        width, height = self.size
        if isinstance(self._subject, str):
            rows = centred(self._subject, width, height)
        else:
            rows = framed(self._subject, width, height, self._painter)
        return [(row + [BLANK] * width)[:width] for row in (rows + [[]] * height)[:height]]
