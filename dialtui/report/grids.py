"""A report as tables of text, which each format then only has to set."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from dialtui.phrases import some_of
from dialtui.report.results import Report, Result
from dialtui.runs.titles import value_title

BEST, SAW_TEST, CHANGED, BROKEN = "*", "†", "‡", "!"


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[str]]


def grids(report: Report) -> list[Grid]:
    """One table for one column. Otherwise the differences, then the accuracies, by shots."""
    columns = list(dict.fromkeys(result.column for result in report.results))
    if len(columns) == 1:
        return [_single(report, columns[0])]
    compares = any(result.baseline for result in report.results)
    parts = [("Δ", _difference)] * compares
    return [
        _across(report, columns, f"{report.title}: {shots}-shot {name}", partial(cell, shots=shots))
        for name, cell in (*parts, ("accuracy", _beside_published))
        for shots in report.shots
    ]


def notes(report: Report) -> list[str]:
    results = report.results
    seeds = {len(result.metrics) for result in results}
    changes = dict.fromkeys(
        key if key == "noise" else f"{key} = {value_title(value)}"
        for result in results
        for key, value in result.changes.items()
    )
    unfinished = sum((result.unfinished for result in results), Counter())
    baselines = list(dict.fromkeys(result.baseline.row for result in results if result.baseline))
    baseline = baselines[0] if len(baselines) == 1 else "the matching baseline"
    lines = {
        "Test accuracy in percent: mean ± standard deviation over seeds.": max(seeds) > 1,
        "Test accuracy in percent. With one seed, ± is the 95% interval over episodes.": 1 in seeds,
        f"Δ is the gain on {baseline}, paired by seed, ± its 95% interval.": baselines,
        "Published figures are in brackets.": any(result.published for result in results),
        f"{BEST} best by validation accuracy.": any(result.best for result in results),
        f"{SAW_TEST} saw test images in training.": any(r.saw_test_images for r in results),
        f"{CHANGED} changed protocol: {some_of(list(changes), 8)}.": changes,
        f"{BROKEN} some runs failed or were interrupted.": any(map(_is_broken, results)),
        f"Runs not done: {_states(unfinished)}.": unfinished,
    }
    layout = report.plan.experiment.layout
    published = dict.fromkeys(r.labels.get("benchmark", "") for r in results if r.published)
    own = [*layout.notes, *filter(None, map(layout.published_notes.get, published))]
    return [*(line for line, applies in lines.items() if applies), *own]


def marks(result: Result) -> str:
    signs = (BEST, SAW_TEST, CHANGED, BROKEN)
    applies = (result.best, result.saw_test_images, result.changes, _is_broken(result))
    return "".join(sign for sign, on in zip(signs, applies, strict=True) if on)


def _single(report: Report, column: str) -> Grid:
    compares = any(result.baseline for result in report.results)
    header, rows = ["Method"], [[f"{r.row} {marks(r)}".rstrip()] for r in report.results]
    for shots in report.shots:
        header += [f"{shots}-shot", *["Δ"] * compares]
        for row, result in zip(rows, report.results, strict=True):
            row.append(_accuracy(result, shots) + _published(result, shots))
            row += [_difference(result, shots)] * compares
    for row, result in zip(rows, report.results, strict=True):
        row.append(_seeds(result))
    return Grid(
        ": ".join(dict.fromkeys(filter(None, (report.title, column)))), [*header, "Seeds"], rows
    )


def _across(report: Report, columns: list[str], title: str, cell: Callable[[Result], str]) -> Grid:
    placed: dict[str, dict[str, Result]] = {}
    for result in report.results:
        placed.setdefault(result.row, {})[result.column] = result
    rows = []
    for row, results in placed.items():
        seeds = [_seeds(results[column]) if column in results else "0" for column in columns]
        cells = [cell(results[column]) if column in results else "" for column in columns]
        rows.append([row, *cells, seeds[0] if len(set(seeds)) == 1 else ", ".join(seeds)])
    return Grid(title, ["Method", *columns, "Seeds"], rows)


def _beside_published(result: Result, shots: int) -> str:
    own = _accuracy(result, shots) + (marks(result) if result.metrics else "")
    return own + _published(result, shots)


def _accuracy(result: Result, shots: int) -> str:
    summary = result.accuracy(shots)
    if summary is None:
        state = next(iter(result.unfinished), "-")
        return "no data" if state == "missing-data" else state
    over_episodes = result.summary(f"ci95_{shots}shot")
    alone = over_episodes.mean if over_episodes else None
    return f"{summary.mean:.2f}" + _spread(summary.deviation if summary.seeds > 1 else alone)


def _published(result: Result, shots: int) -> str:
    return f" ({result.published[shots]:.2f})" if shots in result.published else ""


def _difference(result: Result, shots: int) -> str:
    difference = result.difference(shots)
    return f"{difference.mean:+.2f}{_spread(difference.interval)}" if difference else ""


def _spread(half_width: float | None) -> str:
    return "" if half_width is None else f" ± {half_width:.2f}"


def _seeds(result: Result) -> str:
    done, planned = len(result.metrics), len(result.entries)
    return str(done) if done == planned else f"{done}/{planned}"


def _is_broken(result: Result) -> bool:
    return bool(result.unfinished.keys() & {"failed", "interrupted"})


def _states(runs: Counter[str]) -> str:
    return ", ".join(f"{count} {state}" for state, count in runs.items())
