"""The experiments that have been launched, so that any front end can come back to them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dialtui.errors import InputError
from dialtui.home import home
from dialtui.phrases import moment, some_of
from dialtui.runs.folder import Request, Run, refuse_newer, stored_runs
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec
from dialtui.stored import read_stored, write_stored


class Launch(NamedTuple):
    """A stored experiment, as far as a list needs it."""

    id: str
    name: str
    time: float
    runs: set[str]
    axes: list[str]

    @property
    def when(self) -> str:
        return moment(self.time)


def record(plan: Plan) -> None:
    entries = [
        {
            "id": entry.run and entry.run.id,
            "labels": entry.labels,
            "spec": entry.spec.document(),
            "request": entry.request and vars(entry.request) | {"spec": None},
        }
        for entry in plan.entries
    ]
    write_stored(
        experiments_folder() / f"{plan.id}.json",
        {
            "name": plan.experiment.name,
            "experiment": plan.experiment.document(),
            "runs": entries,
            "notes": plan.notes,
            "missing": plan.missing,
        },
    )


def latest() -> Plan | None:
    """The experiment that was launched last."""
    paths = _experiment_paths()
    return _load(paths[-1]) if paths else None


def find(prefix: str) -> Plan:
    """An experiment, or a run as an experiment of one, by a prefix of its id or by its name."""
    found = locate(prefix)
    return plan_of(found) if isinstance(found, Run) else found


def locate(prefix: str) -> Plan | Run:
    experiments = [p.stem for p in _experiment_paths() if p.stem.startswith(prefix)]
    runs = {run.id: run for run in stored_runs(prefix)}
    # A name may look like the start of an id. A whole id is also the name of that run's resume.
    if prefix not in (*experiments, *runs):
        named = (launch.id for launch in launches() if launch.name == prefix)
        experiments = list(dict.fromkeys([*experiments, *named]))
    matches = [*experiments, *runs]
    if not matches or not prefix:
        raise InputError(
            f"No run or experiment has the id {prefix!r}; `dialtui experiments` and "
            "`dialtui runs` list them."
        )
    if len(matches) > 1:
        raise InputError(f"{prefix} could be {some_of(matches)}; give one of those ids.")
    found = _load(experiments_folder() / f"{matches[0]}.json") if experiments else runs[matches[0]]
    refuse_newer([found] if isinstance(found, Run) else found.runs)
    return found


def launches() -> Iterator[Launch]:
    """Those that can be read, the latest first."""
    for path in reversed(_experiment_paths()):
        with suppress(InputError, OSError, LookupError, TypeError):
            stored = read_stored(path) or {}
            runs = {run["id"] for run in stored["runs"] if run["id"]}
            axes = list(stored["experiment"].get("sweep", {}))
            yield Launch(path.stem, stored["name"], path.stat().st_mtime, runs, axes)


def forget(id: str) -> None:
    (experiments_folder() / f"{id}.json").unlink(missing_ok=True)


def plan_of(run: Run) -> Plan:
    request = run.request()
    experiment = Experiment.from_document(request.spec.document(), run.id, Path())
    return Plan(experiment, [PlannedRun({}, request.spec, run, request)], [], {})


def experiments_folder() -> Path:
    return home() / "experiments"


def _experiment_paths() -> list[Path]:
    return sorted(experiments_folder().glob("*.json"), key=lambda path: path.stat().st_mtime_ns)


def _load(path: Path) -> Plan:
    stored = read_stored(path)
    assert stored is not None
    entries = []
    for entry in stored["runs"]:
        spec = RunSpec.model_validate(entry["spec"])
        request = entry["request"] and replace(Request(**entry["request"]), spec=spec)
        entries.append(PlannedRun(entry["labels"], spec, entry["id"] and Run(entry["id"]), request))
    experiment = Experiment.from_document(stored["experiment"], stored["name"], Path())
    return Plan(experiment, entries, stored["notes"], stored["missing"])
