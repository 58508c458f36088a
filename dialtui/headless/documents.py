"""A run as --json gives it."""

from typing import Any

from dialtui.runs.plan import PlannedRun


def run_document(entry: PlannedRun, with_metrics: bool = True) -> dict[str, Any]:
    status, run = entry.status(), entry.run
    document = {
        "id": run and run.id,
        "status": status.state,
        "dir": run and str(run.path),
        "spec": entry.spec.document(),
    }
    if status.message:
        document["message"] = status.message
    return document | {"metrics": (run and run.metrics()) or {}} if with_metrics else document
