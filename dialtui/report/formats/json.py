"""One record for each setting and number of shots."""

import json
from collections.abc import Iterator
from typing import Any

from dialtui.report.grids import notes
from dialtui.report.results import Report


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
        for shots in result.spec.eval.shots:
            accuracy, difference = result.accuracy(shots), result.difference(shots)
            validation = result.summary(f"val_accuracy_{shots}shot")
            yield {
                "row": result.row,
                "column": result.column,
                "labels": result.labels,
                "shots": shots,
                "mean": accuracy and accuracy.mean,
                "std": accuracy and accuracy.deviation,
                "seeds": accuracy.seeds if accuracy else 0,
                "baseline": result.baseline and result.baseline.row,
                "difference": difference and difference.mean,
                "difference_ci95": difference and difference.interval,
                "paired_seeds": difference and difference.seeds,
                "published": result.published.get(shots),
                "validation": validation and validation.mean,
                "best": result.best,
                "saw_test_images": result.saw_test_images,
                "changed": result.changes,
                "unfinished": dict(result.unfinished),
                "runs": [entry.run.id for entry in result.entries if entry.run],
            }
