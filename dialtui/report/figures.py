"""A report's charts as PDF and PNG files."""

import re
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dialtui.phrases import printable
from dialtui.report.charts import Chart, charts
from dialtui.report.grids import CHANGED, SAW_TEST, notes
from dialtui.report.results import Report

_STYLE: Any = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9, "axes.axisbelow": True}
_MARKERS = "osD^vP*X"
MOST_CHARTS = 40


def write_figures(report: Report, folder: Path) -> list[Path]:
    """Nothing is written where no run is done."""
    drawn = charts(report)[:MOST_CHARTS]
    if not drawn:
        return []
    folder.mkdir(parents=True, exist_ok=True)
    stem = re.sub(r"[^\w-]+", "_", report.plan.experiment.name)
    paths = [folder / f"{stem}{suffix}" for suffix in (".pdf", ".png")]
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = _figure(report, drawn)
        for path in paths:
            figure.savefig(path, dpi=200)
    return paths


def _figure(report: Report, drawn: list[Chart]) -> Figure:
    across = min(2, len(drawn))
    down = -(-len(drawn) // across)
    figure = Figure((4.5 * across + 2, 3.2 * down + 0.8), layout="constrained")
    names = list(dict.fromkeys(name for chart in drawn for name in chart.series))
    handles: dict[str, Any] = {}
    for number, chart in enumerate(drawn, 1):
        handles |= _draw(figure.add_subplot(down, across, number), chart, names)
    figure.legend(handles.values(), map(printable, handles), loc="outside right upper")
    figure.suptitle(printable(report.title))
    marked = [note for note in notes(report) if note.startswith((SAW_TEST, CHANGED))]
    caption = " ".join(["Mean and standard deviation over seeds.", *marked])
    figure.supxlabel(textwrap.fill(printable(caption), 70 * across), size=8)
    return figure


def _draw(axes: Axes, chart: Chart, names: list[str]) -> dict[str, Any]:
    handles: dict[str, Any] = {}
    sharing = {
        x: [n for n, ps in chart.series.items() if x in {p.x for p in ps}] for x in chart.ticks
    }
    width = 0.8 / max(map(len, sharing.values()))
    for name, points in chart.series.items():
        x, mean, deviation = np.array(points).T
        colour, marker = f"C{names.index(name)}", _MARKERS[names.index(name) % len(_MARKERS)]
        if chart.categorical:
            x += [width * (sharing[at].index(name) - (len(sharing[at]) - 1) / 2) for at in x]
            handles[name] = axes.bar(x, mean, width, yerr=deviation, color=colour)
        else:
            handles[name] = axes.errorbar(x, mean, deviation, c=colour, marker=marker, capsize=2)
    labels = list(map(printable, chart.ticks.values()))
    slant: Any = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 45 else {}
    axes.set_xticks(list(chart.ticks), labels, **slant)
    axes.set(title=printable(chart.title), xlabel=chart.x_title, ylabel="test accuracy (%)")
    axes.grid(axis="y", alpha=0.3)
    return handles
