"""Regression tables. The measures go across, so the report's columns become blocks of rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from dialtui.data.regression.test_sets import IN_TASK, OUT_OF_TASK_LEVELS, POSTER, WATCHED_LEVEL
from dialtui.report import cells
from dialtui.report.cells import Grid
from dialtui.report.fit_lines import Line, as_published, in_task, limit_of, out_of_task
from dialtui.report.measures import COVERAGES, Fit
from dialtui.report.places import TEST_KEYS, in_effect
from dialtui.report.results import Report, Result
from dialtui.report.statistics import Summary

Cell = Callable[[Result, Fit], str]

_BRIEF_LEVELS = (0, 0.2, 0.4, 0.6)  # those of the poster's table
_COVERAGE = COVERAGES[0]  # stands for all three, which share a cell


def fit_grids(report: Report, brief: bool) -> list[Grid]:
    published = as_published(report)
    lead = _abridged(published if published.fits else in_task(report, "nll"))
    if not any(result.metrics for result in report.results):
        return [_table(report, lead)]
    if len(report.results) == 1:
        lines = [_abridged(published) if brief else published]
        return [*_compared(report, lines), _profile(report, brief)]
    if brief:
        return [*_compared(report, [lead]), _digest(report)]
    return list(_compared(report, [published, *_all_lines(report)]))


def _all_lines(report: Report) -> Iterator[Line]:
    yield in_task(report, "nll")
    yield from (out_of_task(report, "nll", level) for level in OUT_OF_TASK_LEVELS)
    for quantity in ("rmse", _COVERAGE):
        yield in_task(report, quantity)
        yield out_of_task(report, quantity, WATCHED_LEVEL)


def _abridged(line: Line) -> Line:
    return Line(line.title, {n: fit for n, fit in line.fits.items() if fit.noise in _BRIEF_LEVELS})


def _compared(report: Report, lines: list[Line]) -> Iterator[Grid]:
    for line in (line for line in lines if line.fits):
        yield _table(report, line)
        is_coverage = any(fit.quantity in COVERAGES for fit in line.fits.values())
        if not is_coverage and (differences := _differences(report, line)).rows:
            yield differences


def _digest(report: Report) -> Grid:
    """What a brief report's first tables leave out, as means alone."""
    shifted = out_of_task(report, "nll", WATCHED_LEVEL).fits
    fit = Fit("rmse", IN_TASK, WATCHED_LEVEL)
    own = {"RMSE": fit, "90%": replace(fit, quantity="coverage_90")}
    title = f"RMSE and coverage at s={WATCHED_LEVEL:g}" + ", then out-of-task NLL" * bool(shifted)
    return _table(report, Line(title, own | shifted), _mean, only_done=True)


def _profile(report: Report, brief: bool) -> Grid:
    """One setting: a row for each test."""
    (result,) = report.results
    rows = []
    for fit in report.fits:
        is_main = fit.set == IN_TASK or (fit.noise == WATCHED_LEVEL and fit.set != POSTER)
        if fit.quantity == "nll" and (is_main or not brief):
            row = [fit.name]
            for own in (replace(fit, quantity=q) for q in ("nll", "rmse", _COVERAGE)):
                limit = _limit([result], own)
                row.append(_estimate(result, own) + (f" [{limit}]" if limit else ""))
            rows.append([*row, cells.seeds(result)])
    beside = " [limit]" * any(limit_of([result], fit) for fit in report.fits)
    header = ["Test", *(name + beside for name in ("NLL", "RMSE", "Coverage")), "Seeds"]
    return Grid(report.heading(cells.marked_row(result)), header, rows)


def _estimate(result: Result, fit: Fit) -> str:
    return _mean(result, fit) if fit.quantity in COVERAGES else cells.estimate(result, fit)


def _table(report: Report, line: Line, cell: Cell = _estimate, only_done: bool = False) -> Grid:
    fits = list(line.fits.values())
    share_tests = len({in_effect(result.spec, TEST_KEYS) for result in report.results}) == 1
    rows = _limit_rows(report.results, fits) if share_tests else []
    for column, results in (report.done if only_done else report.columns).items():
        rows += _heading_rows(report, column, fits)
        rows += [] if share_tests else _limit_rows(results, fits)
        for result in results:
            rows.append(_row(result, fits, cell))
            if any(figures := [cells.published(result, fit).strip() for fit in fits]):
                rows.append(["published", *figures, ""])
    return Grid(report.heading(line.title), ["Method", *line.fits, "Seeds"], rows)


def _differences(report: Report, line: Line) -> Grid:
    fits, rows = list(line.fits.values()), []
    for column, results in report.done.items():
        if paired := [result for result in results if any(map(result.difference, fits))]:
            rows += _heading_rows(report, column, fits)
            rows += [_row(result, fits, cells.difference) for result in paired]
    return Grid(report.heading(f"Δ {line.title}"), ["Method", *line.fits, "Seeds"], rows)


def _row(result: Result, fits: list[Fit], cell: Cell) -> list[str]:
    figures = [cell(result, fit) if fit in result.measures else "" for fit in fits]
    if not result.metrics:
        figures = [cells.state(result), *[""] * (len(fits) - 1)]
    return [cells.marked_row(result), *figures, cells.seeds(result)]


def _heading_rows(report: Report, column: str, fits: list[Fit]) -> list[list[str]]:
    return [[column, *[""] * len(fits), ""]] if len(report.columns) > 1 else []


def _limit_rows(results: list[Result], fits: list[Fit]) -> list[list[str]]:
    limits = [_limit(results, fit) for fit in fits]
    return [["limit", *limits, ""]] if any(limits) else []


def _mean(result: Result, fit: Fit) -> str:
    return _means(fit, lambda part: result.summary(part.value))


def _limit(results: list[Result], fit: Fit) -> str:
    return _means(fit, lambda part: limit_of(results, part))


def _means(fit: Fit, summary: Callable[[Fit], Summary | None]) -> str:
    quantities = COVERAGES if fit.quantity == _COVERAGE else (fit.quantity,)
    found = (summary(replace(fit, quantity=quantity)) for quantity in quantities)
    return "/".join(fit.text(part.mean) for part in found if part)
