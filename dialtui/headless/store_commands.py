"""Commands on stored runs: list, delete and export them."""

import functools
import sys
from collections import Counter
from pathlib import Path

import typer

from dialtui.errors import InputError
from dialtui.headless.console import say, show_json, show_table
from dialtui.headless.documents import run_document
from dialtui.phrases import counted, some_of, tallied
from dialtui.runs import history
from dialtui.runs.folder import Run, stored_runs
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.runs.scores import summary
from dialtui.runs.titles import data_title


def list_runs(as_json: bool) -> None:
    entries = []
    for run in stored_runs():
        try:
            request = run.request()
            run.metrics()  # one that is damaged must not hide the rest
        except InputError as error:
            say(str(error))
            continue
        entries.append(PlannedRun({}, request.spec, run, request))
    if as_json:
        show_json({"runs": list(map(run_document, entries))})
    else:
        show_table(
            ["Run", "Status", "Step", "Method", "Data", "Seed", "Result"], map(_row, entries)
        )
        if len(entries) > 1 and sys.stdout.isatty():
            say("`dialtui experiments` gives the id of a whole sweep.")


def list_experiments(as_json: bool) -> None:
    @functools.cache
    def state_of(id: str) -> str:
        run = Run(id)
        return run.status().state if run.spec_path.exists() else "deleted"

    launches = list(history.launches())[::-1]
    states = [Counter(map(state_of, sorted(launch.runs))) for launch in launches]
    listed = list(zip(launches, states, strict=True))
    if as_json:
        entries = [
            {"id": launch.id, "name": launch.name, "runs": sorted(launch.runs), "states": counts}
            for launch, counts in listed
        ]
        show_json({"experiments": entries})
    else:
        rows = ([launch.id, launch.name, launch.when, tallied(n)] for launch, n in listed)
        show_table(["Experiment", "Name", "Launched", "Runs"], rows)


def _row(entry: PlannedRun) -> list[str]:
    assert entry.run is not None
    spec, status, metrics = entry.spec, entry.status(), entry.run.metrics()
    steps = f"{status.step:,}/{spec.train.steps:,}"
    outcome = summary(spec, metrics) if metrics else status.message
    what = [entry.title, data_title(spec), str(spec.seed)]
    return [entry.run.id, status.state, steps, *what, outcome]


def remove(prefix: str, ask: bool) -> None:
    from dialtui.runs.removal import carry_out, removal_of

    removal = removal_of(prefix)
    runs = counted(len(removal.runs), "run")
    question = f"Delete {runs}, with their results and checkpoints?"
    if ask and len(removal.runs) > 1 and not typer.confirm(question, err=True):
        return
    carry_out(removal)
    say(f"Deleted {runs}.")
    if removal.spared:
        spared = some_of([run.id for run in removal.spared])
        keepers = (
            f"{counted(len(removal.keepers), 'other experiment')} ({some_of(removal.keepers)})"
        )
        say(
            f"Kept {spared}, shared with {keepers}; give those ids, or a run's own, to delete them."
        )
    for run in removal.runs:
        if run.path.exists():
            say(f"Kept {run.path}, which holds files that dialtui did not write.")


def export(plan: Plan, tensorboard: Path | None, csv: Path | None) -> None:
    from dialtui.runs.export import write_csv, write_tensorboard

    if not any(run.events_path.exists() for run in plan.runs):
        raise InputError("None of those runs has started, so there is nothing to export yet.")
    try:
        if tensorboard:
            write_tensorboard(plan, tensorboard)
            say(f"Wrote event files; see them with: tensorboard --logdir {tensorboard}")
        if csv:
            csv.parent.mkdir(parents=True, exist_ok=True)
            with csv.open("w", encoding="utf-8", newline="") as file:
                write_csv(plan, file)
            say(f"Wrote {csv}.")
    except OSError as error:
        raise InputError(f"Cannot export ({error}); mend that, or give another path.") from None
    if not (tensorboard or csv):
        write_csv(plan, sys.stdout)
