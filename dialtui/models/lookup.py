"""Which model a command means."""

from dialtui.runs import history
from dialtui.runs.folder import Run


def finished_run(prefix: str) -> Run:
    run = history.find(prefix).only_run()
    run.final_metrics()
    return run
