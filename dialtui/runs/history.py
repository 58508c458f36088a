"""The experiments that have been launched, so that any front end can come back to them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from dialtui.errors import InputError
from dialtui.home import home
from dialtui.phrases import some_of
from dialtui.runs.folder import Request, Run, refuse_newer, stored_runs
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec
from dialtui.stored import read_stored, write_stored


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
    paths = sorted(experiments_folder().glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
    return _load(paths[-1]) if paths else None


def find(prefix: str) -> Plan:
    """The experiment with this id, or the run as an experiment of one. A prefix will do."""
    found = locate(prefix)
    return plan_of(found) if isinstance(found, Run) else found


def locate(prefix: str) -> Plan | Run:
    experiments = {
        p.stem: p for p in experiments_folder().glob("*.json") if p.stem.startswith(prefix)
    }
    runs = {run.id: run for run in stored_runs() if run.id.startswith(prefix)}
    matches = [*experiments, *runs]
    if not matches or not prefix:
        raise InputError(f"No run or experiment has the id {prefix!r}; `dialtui runs` lists them.")
    if len(matches) > 1:
        raise InputError(f"{prefix} could be {some_of(matches)}; give more of the id.")
    found = _load(experiments[matches[0]]) if experiments else runs[matches[0]]
    refuse_newer([found] if isinstance(found, Run) else found.runs)
    return found


def members() -> Iterator[tuple[str, str, set[str]]]:
    """The id, name and runs of each experiment that can be read."""
    for path in experiments_folder().glob("*.json"):
        with suppress(InputError):
            if stored := read_stored(path):
                yield path.stem, stored["name"], {run["id"] for run in stored["runs"] if run["id"]}


def forget(id: str) -> None:
    (experiments_folder() / f"{id}.json").unlink(missing_ok=True)


def plan_of(run: Run) -> Plan:
    request = run.request()
    experiment = Experiment.from_document(request.spec.document(), run.id, Path())
    return Plan(experiment, [PlannedRun({}, request.spec, run, request)], [], {})


def experiments_folder() -> Path:
    return home() / "experiments"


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
