"""What a headless command prints, and the status that it exits with."""

from collections.abc import Sequence

from dialtui.headless.console import show_json, show_table, terminal_width
from dialtui.headless.documents import run_document
from dialtui.report.formats import text
from dialtui.report.results import make_report
from dialtui.runs.plan import Plan, PlannedRun

DONE, FAILED, MISSING_DATA, INTERRUPTED = 0, 1, 3, 130


def show_results(plan: Plan, as_json: bool, left_out: Sequence[PlannedRun] = ()) -> None:
    if as_json:
        runs = list(map(run_document, [*plan.entries, *left_out]))
        show_json({"experiment": plan.id, "runs": runs})
        return
    print(text.render(make_report(plan), terminal_width()), end="")


def show_dry_run(plan: Plan, as_json: bool) -> None:
    unstored = "queued" if as_json else "new"  # JSON has only the statuses that a launch gives
    documents = [run_document(entry, with_metrics=False) for entry in plan.entries]
    for entry, document in zip(plan.entries, documents, strict=True):
        if entry.run and not entry.run.spec_path.exists():
            document["status"] = unstored
    if as_json:
        show_json({"experiment": plan.id, "runs": documents})
        return
    rows = [
        [document["id"] or "-", document["status"], entry.title]
        for entry, document in zip(plan.entries, documents, strict=True)
    ]
    show_table(["Run", "Status", "Setting"], rows)


def exit_status(plan: Plan) -> int:
    states = {entry.status().state for entry in plan.entries}
    if states & {"failed", "interrupted"}:
        return FAILED
    if "stopped" in states:
        return INTERRUPTED
    return MISSING_DATA if "missing-data" in states else DONE
