"""What deleting an id takes with it."""

from dataclasses import dataclass, field

from dialtui.runs import control, history
from dialtui.runs.folder import Run


@dataclass(frozen=True)
class Removal:
    runs: list[Run]
    experiment: str | None = None
    spared: list[Run] = field(default_factory=list)
    keepers: list[str] = field(default_factory=list)  # the other experiments that have those


def removal_of(prefix: str) -> Removal:
    found = history.locate(prefix)
    if isinstance(found, Run):
        return Removal([found])
    stored = {run.id: run for run in found.runs if run.path.exists()}
    # Resuming one run records an experiment of that run's name, which is no claim on it.
    claims = {
        other.id: other.runs
        for other in history.launches()
        if other.id != found.id and {other.name} != other.runs and not other.runs.isdisjoint(stored)
    }
    shared = set().union(*claims.values())
    own = [run for id, run in stored.items() if id not in shared]
    spared = [run for id, run in stored.items() if id in shared]
    return Removal(own, found.id, spared, sorted(claims))


def carry_out(removal: Removal) -> None:
    """An experiment goes with the last of its runs."""
    control.remove(removal.runs)
    deleted = {run.id for run in removal.runs}
    for launch in list(history.launches()):
        runs = launch.runs
        is_empty = runs & deleted and not any(Run(run).spec_path.exists() for run in runs)
        if is_empty or launch.id == removal.experiment:
            history.forget(launch.id)
