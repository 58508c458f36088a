"""The noise schedule: its picture, its bands, and the fields of the selected one."""

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.events import Click

from dialtui.ui.compose.bands import bands_of
from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.preview import Preview
from dialtui.ui.compose.rows import FieldRow, Row
from dialtui.ui.compose.sections import BAND_FIELDS
from dialtui.ui.plots.axis import Axis, percent
from dialtui.ui.plots.bars import bar_spans, bars
from dialtui.ui.plots.canvas import Canvas
from dialtui.ui.plots.figure import Cells, Figure, Layer, LegendEntry, Tone
from dialtui.ui.words import MUTED, plain


class NoiseEditor(VerticalScroll, can_focus=False):
    BORDER_TITLE = "Noise"

    def __init__(self, draft: Draft) -> None:
        super().__init__(classes="box")
        self._draft = draft
        self._picture = Canvas(_paint_classes)
        self.band_row = BandRow(draft, "band")
        self.fields = [FieldRow(draft, field) for field in BAND_FIELDS]

    def compose(self) -> ComposeResult:
        yield self.band_row
        yield from self.fields
        yield self._picture

    def show(self, preview: Preview | None) -> None:
        if preview is None or preview.wrong is None or preview.train is None:
            self.border_subtitle = ""
            is_refused = preview is not None and preview.pictures is None
            self._picture.show("The picture needs valid settings and data." * is_refused)
            return
        import numpy as np  # loaded by now, for the preview

        counts, sizes = preview.wrong, preview.train.sizes
        self.border_subtitle = (
            f"{counts.sum():,} of {sizes.sum():,} wrong · {counts.sum() / sizes.sum():.1%}"
        )
        classes, shares = np.arange(1.0, len(sizes) + 1), 100 * counts / sizes
        selected = np.array(preview.owners) == self._draft.band
        layers = [
            Layer(classes, shares, "muted"),
            Layer(classes[selected], shares[selected], "second"),
        ]
        first_run = " in run 1" if preview.noise_varies else ""
        legend = [LegendEntry("▆", "second", f"wrong labels by class{first_run}")]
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

    def value(self, width: int) -> Content:
        if not (count := len(bands_of(self.draft.experiment))):
            return plain("none; a adds one", MUTED)
        return plain("‹ ", MUTED) + plain(f"{self.draft.band + 1} of {count}") + plain(" ›", MUTED)

    def on_click(self, click: Click) -> None:
        if (x := click.screen_x - self.value_region.x) >= 0:
            self.action_move(-1 if x < 2 else 1)

    def action_move(self, by: int) -> None:
        self.draft.band = (self.draft.band + by) % max(1, len(bands_of(self.draft.experiment)))
        self.post_message(self.Changed())


def _paint_classes(figure: Figure, width: int, height: int) -> Cells:
    """Where classes outnumber the columns, a column shows its noisiest."""
    every, selected = figure.layers
    chosen, spans = set(selected.x.tolist()), bar_spans(len(every.x), width)
    columns: list[tuple[float, Tone]] = []
    for span, following in zip(spans, [*spans[1:], None], strict=True):
        label = span.start + int(every.y[span].argmax())
        is_gap = width >= 2 * len(every.x) and span != following
        share = 0 if is_gap else every.y[label] / figure.y.high
        columns.append((share, selected.tone if every.x[label] in chosen else every.tone))
    return bars(columns, height)
