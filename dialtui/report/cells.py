"""A table of text, and what its cells say."""

from dataclasses import dataclass

from dialtui.report.measures import Measure
from dialtui.report.results import Result

BEST, SAW_TEST, CHANGED, BROKEN = "*", "†", "‡", "!"


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]  # the last is "Seeds"
    rows: list[list[str]]


def is_heading(row: list[str]) -> bool:
    """Whether the row only names those below it."""
    return not any(row[1:])


def marks(result: Result) -> str:
    signs = (BEST, SAW_TEST, CHANGED, BROKEN)
    applies = (result.best, result.saw_test_images, result.changes, result.is_broken)
    return "".join(sign for sign, on in zip(signs, applies, strict=True) if on)


def marked_row(result: Result) -> str:
    return f"{result.row} {marks(result)}".rstrip()


def estimate(result: Result, measure: Measure) -> str:
    summary = result.summary(measure.value)
    if summary is None:
        return state(result)
    return measure.text(summary.mean) + _spread(measure, result.spread(measure))


def state(result: Result) -> str:
    name = next(iter(result.unfinished), "-")
    return "no data" if name == "missing-data" else name


def published(result: Result, measure: Measure) -> str:
    figure = measure.published(result.published)
    return "" if figure is None else f" ({figure:.2f})"


def difference(result: Result, measure: Measure) -> str:
    paired = result.difference(measure)
    return measure.text(paired.mean, "+") + _spread(measure, paired.interval) if paired else ""


def seeds(result: Result) -> str:
    done, planned = len(result.metrics), len(result.entries)
    return str(done) if done == planned else f"{done}/{planned}"


def _spread(measure: Measure, half_width: float | None) -> str:
    return "" if half_width is None else measure.PLUS_MINUS + measure.text(half_width)
