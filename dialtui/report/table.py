"""An experiment's results as rows of text: one row a setting, summarised over its seeds."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from dialtui.report.statistics import summarise
from dialtui.runs.plan import Plan, PlannedRun, describe

SAW_TEST = "†"


@dataclass(frozen=True)
class ResultTable:
    header: list[str]
    rows: list[list[str]]
    notes: list[str]


def result_table(plan: Plan) -> ResultTable:
    settings: dict[str, list[PlannedRun]] = defaultdict(list)
    for entry in plan.entries:
        labels = {axis: value for axis, value in entry.labels.items() if axis != "seed"}
        settings[describe(entry.spec, labels)].append(entry)
    shots = sorted({shot for entry in plan.entries for shot in entry.spec.eval.shots})
    rows, notes = [], {"Test accuracy in percent.": None}
    for title, entries in settings.items():
        done = [metrics for e in entries if e.run and (metrics := e.run.metrics())]
        if any(entry.request and entry.request.saw_test_images for entry in entries):
            title += f" {SAW_TEST}"
            notes[f"{SAW_TEST} saw test images in training."] = None
        if len(done) == 1:
            notes["One seed: ± is the 95% interval over episodes."] = None
        elif done:
            notes["Several seeds: ± is their standard deviation."] = None
        seeds = str(len(done)) if len(done) == len(entries) else f"{len(done)} of {len(entries)}"
        rows.append([title, *(_accuracy(done, shot) for shot in shots), seeds])
    return ResultTable(["Method", *(f"{shot}-shot" for shot in shots), "Seeds"], rows, list(notes))


def _accuracy(done: list[dict[str, Any]], shot: int) -> str:
    key = f"accuracy_{shot}shot"
    if not done or key not in done[0]:
        return "-"
    summary = summarise([metrics[key] for metrics in done])
    spread = done[0][f"ci95_{shot}shot"] if summary.deviation is None else summary.deviation
    return f"{summary.mean:.2f}" if spread is None else f"{summary.mean:.2f} ± {spread:.2f}"
