"""An experiment with the run of each point of its sweep."""

from dataclasses import dataclass
from typing import Any

from dialtui.errors import InputError
from dialtui.runs.folder import Request, Run, Status
from dialtui.runs.identity import digest
from dialtui.runs.titles import describe
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec


@dataclass(frozen=True)
class PlannedRun:
    labels: dict[str, Any]  # its place in the sweep
    spec: RunSpec
    run: Run | None  # None where its data is missing
    request: Request | None

    def status(self) -> Status:
        return self.run.status() if self.run else Status("missing-data")

    @property
    def title(self) -> str:
        return describe(self.spec, self.labels)


@dataclass(frozen=True)
class Plan:
    experiment: Experiment
    entries: list[PlannedRun]
    notes: list[str]  # on data that was skipped
    missing: dict[str, str]  # dataset -> how to get it

    @property
    def id(self) -> str:
        cells = [[entry.labels, entry.run and entry.run.id] for entry in self.entries]
        return digest([self.experiment.name, cells])

    @property
    def distinct(self) -> list[PlannedRun]:
        """One entry for each run folder. Cells that differ only in ignored keys share one."""
        first: dict[str, PlannedRun] = {}
        for entry in self.entries:
            if entry.run:
                first.setdefault(entry.run.id, entry)
        return list(first.values())

    @property
    def runs(self) -> list[Run]:
        return [entry.run for entry in self.distinct if entry.run]

    def only_run(self) -> Run:
        if len(self.runs) != 1:
            raise InputError("That is an experiment of several runs; give one from `dialtui runs`.")
        return self.runs[0]
