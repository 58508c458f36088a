"""Which model a command means."""

from dialtui.errors import InputError
from dialtui.runs import history
from dialtui.runs.folder import Run


def finished_run(prefix: str) -> Run:
    runs = history.find(prefix).runs
    if len(runs) != 1:
        raise InputError("That is an experiment of several runs; give one from `dialtui runs`.")
    (run,) = runs
    if run.metrics() is None or not run.checkpoint_path.exists():
        raise InputError(f"Run {run.id} is not done; `dialtui resume {run.id}` finishes it.")
    return run
