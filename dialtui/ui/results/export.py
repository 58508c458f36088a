"""Writing the report to files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.report.formats import SUFFIXES, render
from dialtui.report.results import Report
from dialtui.ui.dialogs.option import Option
from dialtui.ui.dialogs.saving import ask_where

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench


def export_options(app: "Workbench", report: Report) -> Iterator[Option]:
    name = report.plan.experiment.name.replace("/", "_")
    for format, suffix in SUFFIXES.items():
        write = partial(_write_table, report, format)
        ask = partial(ask_where, app, f"Export as {format}", name + suffix, write)
        yield Option(f"Export as {format}", ask, suffix)
    write = partial(_write_figures, report)
    ask = partial(
        ask_where, app, "Export figures to a folder", f"{name}-figures", write, _figures_in
    )
    yield Option("Export the figures", ask, ".pdf and .png")


def _write_table(report: Report, format: str, path: Path) -> None:
    atomic.write_bytes(path, render(report, format).encode())


def _write_figures(report: Report, folder: Path) -> None:
    from dialtui.report.figures import write_figures  # Matplotlib takes a second

    if not write_figures(report, folder):
        raise InputError("no run is done yet, so there is nothing to draw.")


def _figures_in(folder: Path) -> list[Path]:
    return [*folder.glob("*.pdf"), *folder.glob("*.png")]
