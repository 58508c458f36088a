"""What each command does without the workbench. Each returns its exit status."""

from collections.abc import Sequence

from dialtui.catalogue.availability import availability
from dialtui.headless import results
from dialtui.headless.console import say, show, show_table
from dialtui.headless.follow import follow, wait
from dialtui.headless.interrupts import Interrupts
from dialtui.headless.preparing import announce, fallback_of, prepare, with_downloads
from dialtui.phrases import counted
from dialtui.runs import control
from dialtui.runs.devices import check_placement
from dialtui.runs.placement import Placement
from dialtui.runs.plan import Plan, PlannedRun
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
    check_placement(placement)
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
    check_placement(placement)
    announce(plan, placement)
    return run(plan, placement, as_json, detach)


def run(
    plan: Plan,
    placement: Placement,
    as_json: bool,
    detach: bool,
    left_out: Sequence[PlannedRun] = (),
) -> int:
    if not detach:
        interrupts = Interrupts()  # first, so that none falls between launching and watching
        control.launch(plan, placement)
        follow(plan, interrupts)
        if interrupts.heard:
            control.stop(plan.runs)
            say("Stopping at a checkpoint. The same command resumes.")
            wait(plan.runs)
        return _conclude(plan, as_json, interrupts, left_out)
    control.launch(plan, placement)
    if as_json:
        results.show_results(plan, as_json, left_out)
    else:
        show(plan.id)
    return results.MISSING_DATA if plan.missing else results.DONE


def watch(plan: Plan, as_json: bool) -> int:
    follow(plan, interrupts := Interrupts())
    return _conclude(plan, as_json, interrupts)


def _conclude(
    plan: Plan, as_json: bool, interrupts: Interrupts, left_out: Sequence[PlannedRun] = ()
) -> int:
    results.show_results(plan, as_json, left_out)
    return results.INTERRUPTED if interrupts.heard else results.exit_status(plan)


def stop(plan: Plan) -> int:
    active = [run for run in plan.runs if run.status().active]
    control.stop(active)
    wait(active)
    say(f"Stopped {counted(len(active), 'run')}." if active else "Nothing was running.")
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
