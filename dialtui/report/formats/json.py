"""One record for each setting and measure."""

import json
from collections.abc import Iterator
from typing import Any

from dialtui.report.measures import Fit
from dialtui.report.notes import notes
from dialtui.report.results import Report, Result


def render(report: Report) -> str:
    document = {
        "experiment": report.plan.id,
        "title": report.title,
        "results": list(records(report)),
        "notes": notes(report),
    }
    return json.dumps(document, indent=2) + "\n"


def records(report: Report) -> Iterator[dict[str, Any]]:
    for result in report.results:
        for measure in result.measures:
            own, difference = result.summary(measure.value), result.difference(measure)
            validation = result.summary(measure.validation)
            yield {
                "row": result.row,
                "column": result.column,
                "labels": result.labels,
                **measure.fields,
                "mean": own and own.mean,
                "std": own and own.deviation,
                "seeds": own.seeds if own else 0,
                **(_against_limit(result, measure) if isinstance(measure, Fit) else {}),
                "baseline": result.baseline and result.baseline.row,
                "difference": difference and difference.mean,
                "difference_ci95": difference and difference.interval,
                "paired_seeds": difference and difference.seeds,
                "published": measure.published(result.published),
                "validation": validation and validation.mean,
                "best": result.best,
                "saw_test_images": result.saw_test_images,
                "changed": result.changes,
                "unfinished": dict(result.unfinished),
                "runs": [entry.run.id for entry in result.entries if entry.run],
            }


def _against_limit(result: Result, fit: Fit) -> dict[str, float | None]:
    limit, gap = result.summary(fit.limit), result.summary(fit.gap)
    return {
        "ci95": result.interval(fit.value, fit.interval),
        "limit": limit.mean if limit else None,
        "gap": gap.mean if gap else None,
        "gap_ci95": result.interval(fit.gap, fit.gap_interval),
    }
