"""Regression's measures in the lines along which a table or a chart shows them."""

from typing import NamedTuple

from dialtui.data.regression.test_sets import IN_TASK, POSTER
from dialtui.report.measures import QUANTITIES, Fit
from dialtui.report.results import Report, Result
from dialtui.report.statistics import Summary, summarise


class Line(NamedTuple):
    title: str
    fits: dict[str, Fit]  # by what tells them apart: "s=0.2", "n=3"


def in_task(report: Report, quantity: str) -> Line:
    return _by_level(report, f"in-task {QUANTITIES[quantity]}", quantity, IN_TASK)


def as_published(report: Report) -> Line:
    """Empty unless the experiment has published figures to be set against."""
    line = _by_level(report, "one-sample NLL on the poster's tests", "nll_one_sample", POSTER)
    return line if report.plan.experiment.layout.published else Line(line.title, {})


def out_of_task(report: Report, quantity: str, noise: float) -> Line:
    fits = {
        fit.set: fit
        for fit in report.fits
        if (fit.quantity, fit.noise) == (quantity, noise) and fit.set not in (IN_TASK, POSTER)
    }
    return Line(f"out-of-task {QUANTITIES[quantity]} at s={noise:g}", fits)


def limit_of(results: list[Result], fit: Fit) -> Summary | None:
    """For results that share their tests, and so each seed's limit."""
    limits = {seed: x for result in results for seed, x in result.by_seed(fit.limit).items()}
    return summarise(list(limits.values()))


def _by_level(report: Report, title: str, quantity: str, name: str) -> Line:
    fits = (fit for fit in report.fits if (fit.quantity, fit.set) == (quantity, name))
    return Line(title, {f"s={fit.noise:g}": fit for fit in fits})
