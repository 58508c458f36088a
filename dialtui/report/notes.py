"""The lines at a report's foot."""

from collections import Counter
from typing import NamedTuple

from dialtui.phrases import some_of, tallied
from dialtui.report.cells import BEST, BROKEN, CHANGED, SAW_TEST
from dialtui.report.fit_lines import as_published, limit_of
from dialtui.report.results import Report
from dialtui.runs.titles import value_title

NOT_DONE = "Runs not done"


class _Words(NamedTuple):
    seeds: str
    one_seed: str
    difference: str
    validation: str


_WORDS = {
    "fewshot": _Words(
        "Test accuracy in percent: mean ± standard deviation over seeds.",
        "Test accuracy in percent. With one seed, ± is the 95% interval over episodes.",
        "the gain on",
        "accuracy",
    ),
    "regression": _Words(
        "Figures are means over seeds, ± their standard deviation.",
        "With one seed, ± is the 95% interval over tasks.",
        "the change from",
        "NLL, among rows with the same training noise",
    ),
}


def notes(report: Report) -> list[str]:
    results, layout = report.results, report.plan.experiment.layout
    changes = dict.fromkeys(
        key if key == "noise" else f"{key} = {value_title(value)}"
        for result in results
        for key, value in result.changes.items()
    )
    unfinished = sum((result.unfinished for result in results), Counter())
    lines = {line: applies for part in report.by_mode for line, applies in _legend(part).items()}
    lines |= {
        f"{SAW_TEST} saw test images in training.": any(r.saw_test_images for r in results),
        f"{CHANGED} changed protocol: {some_of(list(changes), 8)}.": bool(changes),
        f"{BROKEN} some runs failed or were interrupted.": any(r.is_broken for r in results),
        f"{NOT_DONE}: {tallied(unfinished)}.": bool(unfinished),
    }
    published = dict.fromkeys(result.benchmark for result in results if result.published)
    own = [*layout.notes, *filter(None, map(layout.published_notes.get, published))]
    return [*(line for line, applies in lines.items() if applies), *own]


def _legend(report: Report) -> dict[str, bool]:
    results, words = report.results, _WORDS[report.mode]
    seeds = {len(result.metrics) for result in results}
    baselines = list(dict.fromkeys(result.baseline.row for result in results if result.baseline))
    baseline = baselines[0] if len(baselines) == 1 else "the matching baseline"
    interval = ", ± its 95% interval" * (max(seeds) > 1)
    return (_fit_legend(report) if report.fits and any(seeds) else {}) | {
        words.seeds: max(seeds) > 1,
        words.one_seed: 1 in seeds,
        f"Δ is {words.difference} {baseline}, paired by seed{interval}.": bool(baselines),
        "Published figures are in brackets.": any(result.published for result in results),
        f"{BEST} best by validation {words.validation}.": any(result.best for result in results),
    }


def _fit_legend(report: Report) -> dict[str, bool]:
    has_limit = any(limit_of(report.results, fit) for fit in report.fits)
    has_file = any(result.spec.tasks.file for result in report.results)
    return {
        "NLL, the poster's ECE, is in nats; lower is better. s is the test's noise.": True,
        "One-sample NLL is the poster's form: latent samples are scored apart.": bool(
            as_published(report).fits
        ),
        "Coverage is the percentage of targets in the 50, 90 or 95% interval.": True,
        "The limit is the best possible predictor, told s, on the same tasks.": has_limit,
        "A file's values are standardised, and s is noise added to them.": has_file,
    }
