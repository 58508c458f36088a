"""What deleting an id takes with it."""

from dataclasses import dataclass

from dialtui.runs import control, history
from dialtui.runs.folder import Run


@dataclass(frozen=True)
class Removal:
    runs: list[Run]
    experiment: str | None
    spared: list[Run]  # which another experiment has too


def removal_of(prefix: str) -> Removal:
    found = history.locate(prefix)
    control.refuse_newer([found] if isinstance(found, Run) else found.runs)
    if isinstance(found, Run):
        return Removal([found], None, [])
    # Resuming one run records an experiment of that run's name, which is no claim on it.
    others = (runs for id, name, runs in history.members() if id != found.id and {name} != runs)
    shared = set().union(*others)
    stored = [run for run in found.runs if run.path.exists()]
    own = [run for run in stored if run.id not in shared]
    return Removal(own, found.id, [run for run in stored if run.id in shared])


def carry_out(removal: Removal) -> None:
    """An experiment goes with the last of its runs."""
    control.remove(removal.runs)
    deleted = {run.id for run in removal.runs}
    for id, _, runs in list(history.members()):
        is_empty = runs & deleted and not any(Run(run).spec_path.exists() for run in runs)
        if is_empty or id == removal.experiment:
            history.forget(id)
