"""A report's charts as PDF and PNG files."""

import re
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from dialtui.phrases import printable
from dialtui.report.cells import CHANGED, SAW_TEST
from dialtui.report.chart import Plate
from dialtui.report.charts import plates
from dialtui.report.drawing import draw
from dialtui.report.notes import NOT_DONE, notes
from dialtui.report.results import Report
from dialtui.report.training_charts import training_plates

_STYLE: Any = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9, "axes.axisbelow": True}
MOST_CHARTS = 40


def write_figures(report: Report, folder: Path) -> list[Path]:
    """Nothing is written where no run is done."""
    stem = re.sub(r"[^\w-]+", "_", report.plan.experiment.name)
    paths = []
    for part in report.by_mode:
        drawn = plates(part) + (training_plates(part) if part.mode == "regression" else [])
        for plate in (plate for plate in drawn if plate.charts):
            folder.mkdir(parents=True, exist_ok=True)
            name = "-".join(filter(None, (stem, plate.name)))
            with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph .* missing from font")
                figure = _figure(part, plate)
                for suffix in (".pdf", ".png"):
                    paths.append(folder / f"{name}{suffix}")
                    figure.savefig(paths[-1], dpi=200)
    return paths


def _figure(report: Report, plate: Plate) -> Figure:
    drawn = plate.charts[:MOST_CHARTS]
    across = min(plate.across, len(drawn))
    down = -(-len(drawn) // across)
    figure = Figure((4.5 * across + 2, 3.2 * down + 0.8), layout="constrained")
    names = list(dict.fromkeys(name for chart in drawn for name in chart.series))
    handles: dict[str, Any] = {}
    scales: dict[str, Axes] = {}  # regression's panels of one measure are read against each other
    for number, chart in enumerate(drawn, 1):
        axes = figure.add_subplot(down, across, number, sharey=scales.get(chart.y_title))
        if report.mode == "regression":
            scales[chart.y_title] = axes
        handles |= draw(axes, chart, names)
    figure.legend(handles.values(), map(printable, handles), loc="outside right upper")
    is_changed = any(result.changes for result in report.results)
    figure.suptitle(printable(report.title) + f" {CHANGED}" * is_changed)
    marked = [note for note in notes(report) if note.startswith((SAW_TEST, CHANGED, NOT_DONE))]
    caption = " ".join([plate.caption, *marked])
    figure.supxlabel(textwrap.fill(printable(caption), 70 * across), size=8)
    return figure
