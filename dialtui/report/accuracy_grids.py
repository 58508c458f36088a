"""Few-shot tables. There are few measures, so the report's columns go across."""

from collections.abc import Callable
from functools import partial

from dialtui.report import cells
from dialtui.report.cells import Grid
from dialtui.report.measures import Measure
from dialtui.report.results import Report, Result


def accuracy_grids(report: Report) -> list[Grid]:
    """One table for one column. Otherwise the differences, then the accuracies, by shots."""
    if len(report.columns) == 1:
        return [_single(report)]
    parts = [("Δ", cells.difference)] * report.compares
    return [
        _across(report, f"{report.title}: {measure.name} {name}", partial(cell, measure=measure))
        for name, cell in (*parts, ("accuracy", _beside_published))
        for measure in report.accuracies
    ]


def _single(report: Report) -> Grid:
    header, rows = ["Method"], [[cells.marked_row(result)] for result in report.results]
    for measure in report.accuracies:
        header += [measure.name, *["Δ"] * report.compares]
        for row, result in zip(rows, report.results, strict=True):
            row.append(cells.estimate(result, measure) + cells.published(result, measure))
            row += [cells.difference(result, measure)] * report.compares
    for row, result in zip(rows, report.results, strict=True):
        row.append(cells.seeds(result))
    return Grid(report.heading(), [*header, "Seeds"], rows)


def _across(report: Report, title: str, cell: Callable[[Result], str]) -> Grid:
    placed: dict[str, dict[str, Result]] = {}
    for result in report.results:
        placed.setdefault(result.row, {})[result.column] = result
    rows = []
    for row, results in placed.items():
        found = [results.get(column) for column in report.columns]
        seeds = [cells.seeds(result) if result else "0" for result in found]
        figures = [cell(result) if result else "" for result in found]
        rows.append([row, *figures, seeds[0] if len(set(seeds)) == 1 else ", ".join(seeds)])
    return Grid(title, ["Method", *report.columns, "Seeds"], rows)


def _beside_published(result: Result, measure: Measure) -> str:
    own = cells.estimate(result, measure) + (cells.marks(result) if result.metrics else "")
    return own + cells.published(result, measure)
