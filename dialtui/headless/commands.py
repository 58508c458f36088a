"""What each command does without the workbench. Each returns its exit status."""

from collections.abc import Sequence

from dialtui.catalogue.availability import availability
from dialtui.errors import InputError
from dialtui.headless import results
from dialtui.headless.console import say, show, show_json, show_table
from dialtui.headless.follow import follow, wait
from dialtui.headless.preparing import announce, fallback_of, prepare, with_downloads
from dialtui.phrases import counted
from dialtui.runs import control, history
from dialtui.runs.folder import stored_runs
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.runs.scores import summary
from dialtui.runs.tickets import Placement
from dialtui.runs.titles import data_title
from dialtui.spec.experiment import Experiment
from dialtui.spec.needs import named_datasets
from dialtui.spec.preset_files import load_preset, shipped_presets


def dry_run(experiment: Experiment, placement: Placement, as_json: bool) -> int:
    plan = prepare(experiment)
    announce(plan, placement)
    results.show_dry_run(plan, as_json)
    return results.MISSING_DATA if plan.missing else results.DONE


def start(
    experiment: Experiment, placement: Placement, as_json: bool, detach: bool, download: bool
) -> int:
    control.check_devices(placement)
    plan = prepare(experiment)
    announce(plan, placement)
    if (fetched := with_downloads(plan, download)) is not plan:
        plan = fetched
        announce(plan, placement)
    miniature = None if plan.runs or download else fallback_of(experiment)
    if miniature is None:
        return run(plan, placement, as_json, detach)
    say(f"None of {experiment.name}'s data is here, so this runs {miniature.name} instead.")
    stand_in = prepare(miniature)
    announce(stand_in, placement)
    status = run(stand_in, placement, as_json, detach, left_out=plan.entries)
    say(f"That was {miniature.name}, not {experiment.name}; add --download to get the real data.")
    return status or results.MISSING_DATA


def resume(plan: Plan, placement: Placement, as_json: bool, detach: bool) -> int:
    control.check_devices(placement)
    announce(plan, placement)
    return run(plan, placement, as_json, detach)


def run(
    plan: Plan,
    placement: Placement,
    as_json: bool,
    detach: bool,
    left_out: Sequence[PlannedRun] = (),
) -> int:
    control.launch(plan, placement)
    if not detach:
        return watch(plan, as_json, stop_on_interrupt=True, left_out=left_out)
    if as_json:
        results.show_results(plan, as_json, left_out)
    else:
        show(plan.id)
    return results.MISSING_DATA if plan.missing else results.DONE


def watch(
    plan: Plan, as_json: bool, stop_on_interrupt: bool, left_out: Sequence[PlannedRun] = ()
) -> int:
    interrupted = follow(plan, stop_on_interrupt)
    results.show_results(plan, as_json, left_out)
    return results.INTERRUPTED if interrupted else results.exit_status(plan)


def stop(plan: Plan) -> int:
    active = [run for run in plan.runs if run.status().active]
    control.stop(active)
    wait(active)
    say(f"Stopped {counted(len(active), 'run')}." if active else "Nothing was running.")
    return results.DONE


def list_runs(as_json: bool) -> int:
    entries = []
    for stored in stored_runs():
        try:
            entries += history.plan_of(stored).entries
        except InputError as error:
            say(str(error))
    if as_json:
        show_json({"runs": list(map(results.run_document, entries))})
        return results.DONE
    rows = []
    for entry in entries:
        assert entry.run is not None
        spec, status, metrics = entry.spec, entry.status(), entry.run.metrics()
        steps = f"{status.step:,}/{spec.train.steps:,}"
        outcome = summary(spec, metrics) if metrics else status.message
        rows.append(
            [
                entry.run.id,
                status.state,
                steps,
                entry.title,
                data_title(spec),
                str(spec.seed),
                outcome,
            ]
        )
    show_table(["Run", "Status", "Step", "Method", "Data", "Seed", "Result"], rows)
    return results.DONE


def list_presets() -> int:
    rows = []
    for preset in map(load_preset, shipped_presets()):
        names = named_datasets([cell.spec for cell in preset.set("seed", 0).cells()])
        needs = [name + ("" if availability(name).ready else "*") for name in names]
        rows.append([preset.name, str(preset.size), ", ".join(needs), preset.description])
    show_table(["Preset", "Runs", "Needs", "What it is"], rows)
    if any("*" in row[2] for row in rows):
        show("* not on this machine; see `dialtui data list`.")
    return results.DONE
