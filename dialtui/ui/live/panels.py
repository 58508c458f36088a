"""The plots of Live, the most important first. They know series by name, and no method."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from dialtui.data.regression.test_sets import WATCHED_LEVEL
from dialtui.phrases import printable
from dialtui.ui.live.curves import Line, curves_figure
from dialtui.ui.live.feature_map import feature_map_figure
from dialtui.ui.live.histogram import histogram_figure, paint_histogram
from dialtui.ui.live.run_view import RunView
from dialtui.ui.plots.figure import Figure, look
from dialtui.ui.plots.frame import Painter
from dialtui.ui.plots.lens import Lens
from dialtui.ui.plots.plotext_adapter import paint
from dialtui.ui.plots.task import task_figure

Drawing = Callable[[RunView, Lens], Figure | None]
_FAMILIES = ("loss/", "pacing/", "val/", "cleansing/", "critic/", "w1/")  # of series
_LOSSES = (
    Line("loss/total", "total", "T", "third"),
    Line("loss/primary", "primary", "P", "first"),
    Line("loss/auxiliary", "auxiliary", "A", "second"),
    Line("loss/peer", "peer", "R", "fourth"),
    Line("loss/nll", "NLL", "N", "first"),
    Line("loss/kl", "KL", "", "muted"),
)


@dataclass(frozen=True)
class Panel:
    title: str
    draw: Drawing
    waiting: str  # what it says until it has something to draw
    # The start of the name of a series whose presence means that this panel will fill.
    # Without that series, an empty panel gives its room away.
    expected_with: str | None = None
    unless: str = ""  # a series that means that it will not, all the same
    painter: Painter = paint
    always_shown: bool = False

    def is_expected(self, view: RunView) -> bool:
        if (start := self.expected_with) is None:
            return self.always_shown
        return self.unless not in view.curves and any(n.startswith(start) for n in view.curves)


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


def _losses(view: RunView, lens: Lens) -> Figure | None:
    known = {line.series for line in _LOSSES}
    own = [name for name in view.curves if name.startswith("loss/") and name not in known]
    return curves_figure(view, [*_LOSSES, *_plugins_lines(own)], lens, can_diverge=True)


def _others(view: RunView, lens: Lens) -> Figure | None:
    own = [name for name in view.curves if not name.startswith(_FAMILIES)]
    return curves_figure(view, _plugins_lines(own), lens)


def _plugins_lines(names: list[str]) -> list[Line]:
    """From D on, past the looks of the usual losses."""
    return [
        Line(name, printable(name.removeprefix("loss/")), *look(n))
        for n, name in enumerate(names, 3)
    ]


def _task(position: int) -> Drawing:
    def draw(view: RunView, lens: Lens) -> Figure | None:
        tasks = view.snapshot.get("tasks", [])
        return task_figure(tasks[position]) if position < len(tasks) else None

    return draw


def _beside_limit(where: str) -> list[Line]:
    return [
        Line(f"val/nll_{where}_noisy", f"s={WATCHED_LEVEL:g}", "N", "second"),
        Line(f"val/limit_{where}_noisy", "its limit", "L", "muted"),
        Line(f"val/nll_{where}_clean", "s=0", "C", "first"),
    ]


PANELS = (
    Panel("Losses", _losses, "No training step yet.", always_shown=True),
    Panel("The method's own series", _others, "No value yet."),
    Panel(
        "Pacing",
        _curves(
            Line("pacing/kept", "kept", "K", "first"),
            Line("pacing/noisy", "noisy", "N", "second"),
            Line("pacing/chance", "chance", "C", "muted"),
        ),
        "No task has been kept yet.",
        expected_with="pacing/",
    ),
    Panel(
        "In-task NLL beside the limit",
        _curves(*_beside_limit("in"), Line("val/nll", "as trained", "V", "third")),
        "No validation yet.",
        expected_with="loss/nll",
    ),
    Panel("An in-task prediction", _task(0), "Not sampled yet.", expected_with="loss/nll"),
    Panel(
        "Out-of-task NLL",
        _curves(*_beside_limit("out")),
        "No validation yet.",
        expected_with="val/nll_out",
    ),
    Panel("An out-of-task prediction", _task(1), "Not sampled yet.", expected_with="val/nll_out"),
    Panel(
        "Validation RMSE",
        _curves(
            Line("val/rmse_in_noisy", f"in s={WATCHED_LEVEL:g}", "N", "second"),
            Line("val/rmse_in_clean", "in s=0", "C", "first"),
            Line("val/rmse_out_noisy", f"out s={WATCHED_LEVEL:g}", "n", "fourth"),
            Line("val/rmse_out_clean", "out s=0", "c", "third"),
        ),
        "No validation yet.",
        expected_with="loss/nll",
    ),
    Panel(
        "Cleansing",
        _curves(
            Line("cleansing/precision", "precision", "P", "third", absent="unknown"),
            Line("cleansing/chance", "chance", "C", "muted"),
            Line("cleansing/estimate", "estimate", "E", "fourth"),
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
    Panel(
        "Validation accuracy",
        _validation,
        "No validation yet.",
        expected_with="loss/",
        unless="pacing/kept",
    ),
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
