"""A widget that shows a figure, and sends the terminal only the cells that changed."""

from itertools import groupby
from typing import ClassVar, get_args

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from dialtui.ui.plots.figure import BLANK, Cells, Figure, Tone
from dialtui.ui.plots.frame import Painter, centred, framed


class Canvas(Widget):
    COMPONENT_CLASSES: ClassVar = {f"tone--{tone}" for tone in get_args(Tone)}
    ALLOW_SELECT = False

    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self._painter = painter
        self._subject: Figure | str = ""
        self._cells: Cells = []

    def show(self, subject: Figure | str) -> None:
        """A figure, or a sentence on why there is none."""
        self._subject = subject
        before, self._cells = self._cells, self._drawn()
        if [len(row) for row in before] != [len(row) for row in self._cells]:
            self.refresh()
            return
        for y, (old, new) in enumerate(zip(before, self._cells, strict=True)):
            if changed := [x for x, cell in enumerate(new) if cell != old[x]]:
                self.refresh(Region(changed[0], y, changed[-1] - changed[0] + 1, 1))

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
