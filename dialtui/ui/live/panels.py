"""The plots of Live, the most important first. They know series by name, and no method."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dialtui.ui.live.curves import Line, curves_figure
from dialtui.ui.live.feature_map import feature_map_figure
from dialtui.ui.live.histogram import histogram_figure, paint_histogram
from dialtui.ui.live.run_view import RunView
from dialtui.ui.plots.figure import Figure, look
from dialtui.ui.plots.frame import Painter
from dialtui.ui.plots.lens import Lens
from dialtui.ui.plots.plotext_adapter import paint

Drawing = Callable[[RunView, Lens], Figure | None]


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Drawing
    waiting: str  # what it says until it has something to draw
    # The start of the name of a series whose presence means that this panel will fill.
    # Without that series, an empty panel gives its room away.
    expected_with: str = ""
    painter: Painter = paint

    def is_expected(self, view: RunView) -> bool:
        return not view.has_trained or any(n.startswith(self.expected_with) for n in view.curves)


def _curves(*lines: Line, can_diverge: bool = False) -> Drawing:
    return lambda view, lens: curves_figure(view, lines, lens, can_diverge)


def _snapshot(key: str, figure: Callable[[dict[str, Any]], Figure | None]) -> Drawing:
    return lambda view, lens: figure(view.snapshot[key]) if view.snapshot.get(key) else None


def _validation(view: RunView, lens: Lens) -> Figure | None:
    matches = (re.fullmatch(r"val/accuracy_(\d+)shot", name) for name in view.curves)
    shots = sorted(int(match[1]) for match in matches if match)
    lines = [
        Line(f"val/accuracy_{shot}shot", f"{shot}-shot", *look(number))
        for number, shot in enumerate(shots)
    ]
    return curves_figure(view, lines, lens)


PANELS = (
    Panel(
        "Losses",
        _curves(
            Line("loss/total", "total", "T", "third"),
            Line("loss/primary", "primary", "P", "first"),
            Line("loss/auxiliary", "auxiliary", "A", "second"),
            Line("loss/peer", "peer", "R", "fourth"),
            can_diverge=True,
        ),
        "No training step yet.",
    ),
    Panel(
        "Cleansing",
        _curves(
            Line("cleansing/precision", "precision", "P", "third", absent="unknown"),
            Line("cleansing/chance", "chance", "C", "muted"),
            Line("cleansing/recall", "recall", "R", "second", absent="unknown"),
            Line("cleansing/dropped", "dropped", "D", "first"),
        ),
        "No query has been dropped yet.",
        expected_with="cleansing/",
    ),
    Panel(
        "Critic's Wasserstein estimate",
        _curves(
            Line("critic/estimate", "estimate", "W", "fourth"),
            Line("critic/gradient_norm", "gradient", "", "muted"),
            can_diverge=True,
        ),
        "No estimate yet.",
        expected_with="critic/",
    ),
    Panel("Validation accuracy", _validation, "No validation yet."),
    Panel(
        "Query losses and the cut",
        _snapshot("histogram", histogram_figure),
        "Not sampled yet.",
        expected_with="cleansing/",
        painter=paint_histogram,
    ),
    Panel(
        "Exact W1 over its floor",
        _curves(
            Line("w1/exact", "exact", "W", "fourth"),
            Line("w1/floor", "floor", "F", "muted"),
        ),
        "Not measured yet.",
        expected_with="critic/",
    ),
    Panel(
        "Feature map",
        _snapshot("feature_map", feature_map_figure),
        "Not sampled yet.",
        expected_with="critic/",
    ),
)
