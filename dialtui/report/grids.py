"""A report as tables of text, which each format then only has to set."""

from dialtui.report.accuracy_grids import accuracy_grids
from dialtui.report.cells import Grid
from dialtui.report.fit_grids import fit_grids
from dialtui.report.results import Report


def grids(report: Report, brief: bool = False) -> list[Grid]:
    """Regression has more tables than a terminal should be given unasked."""
    return [
        grid
        for part in report.by_mode
        for grid in (accuracy_grids(part) if part.mode == "fewshot" else fit_grids(part, brief))
    ]
