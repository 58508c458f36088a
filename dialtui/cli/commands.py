"""dialtui, and the commands on runs."""

import sys
from typing import Annotated

import typer
from typer import Argument, Exit, Option

from dialtui.cli import data
from dialtui.errors import InputError

app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(data.app, name="data")

Id = Annotated[str, Argument(metavar="ID", help="A run or an experiment. A prefix will do.")]
Json = Annotated[bool, Option("--json", help="Print one JSON document. Implies --headless.")]
Headless = Annotated[bool, Option("--headless", help="Show progress, then print the table.")]
Detach = Annotated[bool, Option("--detach", help="Queue the runs, print the id and return.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or cuda:0,1.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Runs at once; else one a device.")]


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"dialtui {version('dialtui')}")
        raise Exit


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    preset: Annotated[
        str | None, Option(metavar="NAME|FILE", help="The experiment: a preset or a TOML file.")
    ] = None,
    sets: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="Change a setting, or fix a swept one."),
    ] = None,
    sweeps: Annotated[
        list[str] | None,
        Option("--sweep", metavar="KEY=A,B,C", help="Add or replace an axis; KEY+=A extends one."),
    ] = None,
    headless: Headless = False,
    launch: Annotated[
        bool, Option("--launch", help="Start at once; headless where there is no terminal.")
    ] = False,
    detach: Detach = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check everything and list the runs; train nothing.")
    ] = False,
    as_json: Json = False,
    device: Device = "auto",
    jobs: Jobs = None,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A terminal workbench for few-shot learning with wrong labels.

    With no command, opens the workbench. Try: dialtui --preset quickstart --launch
    """
    given = preset or sets or sweeps
    if context.invoked_subcommand:
        if given or headless or launch or detach or dry_run or as_json or jobs or device != "auto":
            raise InputError(
                f"Options go after the command: dialtui {context.invoked_subcommand} ..."
            )
        return
    from dialtui.runs.control import choose_placement
    from dialtui.spec.assignments import apply_assignments
    from dialtui.spec.experiment import Experiment
    from dialtui.spec.preset_files import load_preset

    placement = choose_placement(device, jobs)
    experiment = load_preset(preset) if preset else Experiment()
    experiment = apply_assignments(experiment, sets or [], sweeps or [])
    experiment.cells()  # a bad setting is refused before the workbench takes the screen
    if headless or detach or dry_run or as_json or not _has_terminal():
        from dialtui.headless import commands

        plan = commands.prepare(experiment)
        if dry_run:
            raise Exit(commands.dry_run(plan, as_json))
        if not (headless or detach or as_json or launch):
            raise InputError("The workbench needs a terminal; add --headless to run without one.")
        raise Exit(commands.run(plan, placement, as_json, detach))
    from dialtui.ui.app import run_workbench

    run_workbench(experiment if given else None, placement, launch)


@app.command()
def presets() -> None:
    """List the experiments that ship with dialtui."""
    from dialtui.headless import commands

    raise Exit(commands.list_presets())


@app.command()
def runs(as_json: Json = False) -> None:
    """List the stored runs."""
    from dialtui.headless import commands

    raise Exit(commands.list_runs(as_json))


@app.command()
def attach(id: Id, headless: Headless = False, as_json: Json = False) -> None:
    """Watch runs. Leaving does not stop them."""
    from dialtui.runs import history
    from dialtui.runs.tickets import Placement

    plan = history.find(id)
    if headless or as_json or not _has_terminal():
        from dialtui.headless import commands

        raise Exit(commands.watch(plan, as_json, stop_on_interrupt=False))
    from dialtui.ui.app import run_workbench

    run_workbench(plan.experiment, Placement(), attach=plan)


@app.command()
def stop(id: Id) -> None:
    """Stop runs at a checkpoint."""
    from dialtui.headless import commands
    from dialtui.runs import history

    raise Exit(commands.stop(history.find(id)))


@app.command()
def resume(
    id: Id,
    detach: Detach = False,
    as_json: Json = False,
    device: Device = "auto",
    jobs: Jobs = None,
) -> None:
    """Continue runs from their checkpoints, headless."""
    from dialtui.headless import commands
    from dialtui.runs import history
    from dialtui.runs.control import choose_placement

    raise Exit(commands.run(history.find(id), choose_placement(device, jobs), as_json, detach))
