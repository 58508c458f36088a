"""The noise schedule: its picture, its bands, and the fields of the selected one."""

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from dialtui.ui.compose.bands import bands_of
from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.fields import BAND_FIELDS
from dialtui.ui.compose.preview import Preview
from dialtui.ui.compose.rows import FieldRow, Row
from dialtui.ui.plots.axis import Axis, percent
from dialtui.ui.plots.canvas import Canvas
from dialtui.ui.plots.figure import Cells, Figure, Layer, LegendEntry, Tone
from dialtui.ui.words import MUTED, plain

_EIGHTHS = " ▁▂▃▄▅▆▇█"


class NoiseEditor(Vertical):
    BORDER_TITLE = "Noise"

    def __init__(self, draft: Draft) -> None:
        super().__init__(classes="box")
        self._draft = draft
        self._picture = Canvas(_paint_classes)
        self.band_row = BandRow(draft, "band")

    def compose(self) -> ComposeResult:
        yield self.band_row
        for field in BAND_FIELDS:
            yield FieldRow(self._draft, field)
        yield self._picture

    def show(self, preview: Preview | None) -> None:
        if preview is None or preview.quota is None or preview.train is None:
            self.border_subtitle = ""
            self._picture.show("The picture needs valid settings and data." if preview else "")
            return
        counts, sizes = preview.quota.counts, preview.train.sizes
        self.border_subtitle = (
            f"{counts.sum():,} of {sizes.sum():,} labels wrong · {counts.sum() / sizes.sum():.1%}"
        )
        classes, shares = np.arange(1.0, len(sizes) + 1), 100 * counts / sizes
        selected = preview.quota.bands == self._draft.band
        layers = [
            Layer(classes, shares, "muted"),
            Layer(classes[selected], shares[selected], "bar"),
        ]
        first_run = " in run 1" if preview.noise_varies else ""
        legend = [LegendEntry("▆", "bar", f"wrong labels by class{first_run}")]
        x = Axis(1, len(sizes), lambda n: f"{n:.0f}" if n == round(n) else "")
        self._picture.show(Figure(x, Axis(0, 100, percent), layers, legend))


class BandRow(Row):
    @property
    def help(self) -> Content:
        return plain("noise  ", "bold") + plain(
            "Bands of wrong labels among the training classes. ← and → choose the band that the "
            "fields below edit, a adds one and x removes it.",
            MUTED,
        )

    def is_blamed(self, key: str | None) -> bool:
        return key in ("noise", f"noise.{self.draft.band + 1}")

    def show_value(self) -> None:
        if count := len(bands_of(self.draft.experiment)):
            position = plain(f"{self.draft.band + 1} of {count}")
            self._value.show(plain("‹ ", MUTED) + position + plain(" ›", MUTED))
        else:
            self._value.show(plain("none; a adds one", MUTED))

    def action_step(self, by: int) -> None:
        self.draft.band = (self.draft.band + by) % max(1, len(bands_of(self.draft.experiment)))
        self.post_message(self.Changed())


def _paint_classes(figure: Figure, width: int, height: int) -> Cells:
    """Bars in eighths of a cell, finer than plotext's. A column shows its noisiest class."""
    every, selected = figure.layers
    count, chosen = len(every.x), set(selected.x.tolist())
    columns: list[tuple[int, Tone]] = []
    for column in range(width):
        first = column * count // width
        end = max(first + 1, (column + 1) * count // width)
        label = first + int(every.y[first:end].argmax())
        is_gap = width >= 2 * count and (column + 1) * count // width > first
        eighths = 0 if is_gap else int(np.ceil(every.y[label] / figure.y.high * height * 8))
        columns.append((eighths, selected.tone if label + 1 in chosen else every.tone))
    return [
        [(_EIGHTHS[min(max(eighths - 8 * level, 0), 8)], tone) for eighths, tone in columns]
        for level in reversed(range(height))
    ]
