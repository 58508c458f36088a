"""What each command does without the workbench. Each returns its exit status."""

from dialtui.data.library import Library
from dialtui.errors import InputError
from dialtui.headless import results
from dialtui.headless.console import say, show, show_json, show_table
from dialtui.headless.follow import follow, wait
from dialtui.headless.progress import counting
from dialtui.phrases import counted
from dialtui.runs import control, history
from dialtui.runs.folder import stored_runs
from dialtui.runs.plan import Plan, make_plan
from dialtui.runs.tickets import Placement
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset, shipped_presets


def prepare(experiment: Experiment) -> Plan:
    with counting() as progress:
        return make_plan(experiment, Library(progress))


def dry_run(plan: Plan, as_json: bool) -> int:
    results.announce(plan)
    results.show_dry_run(plan, as_json)
    return results.DONE


def run(plan: Plan, placement: Placement, as_json: bool, detach: bool) -> int:
    control.launch(plan, placement)
    results.announce(plan)
    if not detach:
        return watch(plan, as_json, stop_on_interrupt=True)
    if as_json:
        results.show_results(plan, as_json)
    else:
        show(plan.id)
    return results.MISSING_DATA if plan.missing else results.DONE


def watch(plan: Plan, as_json: bool, stop_on_interrupt: bool) -> int:
    interrupted = follow(plan, stop_on_interrupt)
    results.show_results(plan, as_json)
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
        outcome = results.scores(spec, metrics) if metrics else status.message
        rows.append(
            [
                entry.run.id,
                status.state,
                steps,
                entry.title,
                spec.data.primary,
                str(spec.seed),
                outcome,
            ]
        )
    show_table(["Run", "Status", "Step", "Method", "Data", "Seed", "Result"], rows)
    return results.DONE


def list_presets() -> int:
    presets = map(load_preset, shipped_presets())
    rows = [[preset.name, str(len(preset.cells())), preset.description] for preset in presets]
    show_table(["Preset", "Runs", "What it is"], rows)
    return results.DONE
