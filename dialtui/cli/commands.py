"""dialtui, and the commands on runs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Exit, Option

from dialtui.cli import data, models, reports
from dialtui.cli.options import Cluster, Detach, Device, Headless, Id, Jobs, Json, has_terminal
from dialtui.errors import InputError

app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.add_typer(data.app, name="data")
app.add_typer(reports.app)
app.add_typer(models.app)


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
    plugins: Annotated[
        list[Path] | None,
        Option("--plugin", metavar="FILE", help="Add the methods and backbones of a Python file."),
    ] = None,
    headless: Headless = False,
    launch: Annotated[
        bool, Option("--launch", help="Start at once; headless where there is no terminal.")
    ] = False,
    detach: Detach = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check everything and list the runs; train nothing.")
    ] = False,
    download: Annotated[
        bool, Option("--download", help="Fetch missing data without asking.")
    ] = False,
    as_json: Json = False,
    device: Device = "auto",
    jobs: Jobs = None,
    cluster: Cluster = None,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A terminal workbench for few-shot learning with wrong labels.

    With no command, opens the workbench. Try: dialtui --preset quickstart --launch
    """
    given = preset or sets or sweeps
    if context.invoked_subcommand:
        placed = jobs or cluster or device != "auto"
        if any((given, plugins, headless, launch, detach, dry_run, download, as_json, placed)):
            raise InputError(
                f"Options go after the command: dialtui {context.invoked_subcommand} ..."
            )
        return
    from dialtui.runs.devices import check_placement, choose_placement
    from dialtui.spec.assignments import apply_assignments
    from dialtui.spec.experiment import Experiment
    from dialtui.spec.named_plugins import name_plugins, stale_copies, with_named_plugins
    from dialtui.spec.preset_files import load_preset

    placement = choose_placement(device, jobs, cluster)
    name_plugins(plugins or [])
    experiment = with_named_plugins(load_preset(preset) if preset else Experiment())
    experiment = apply_assignments(experiment, sets or [], sweeps or [])
    experiment.cells()  # a bad setting is refused before the workbench takes the screen
    for note in stale_copies(experiment):
        typer.echo(note, err=True)
    headless = headless or detach or as_json or (launch and not has_terminal())
    if dry_run or headless or not has_terminal():
        from dialtui.headless import commands, preparing

        if dry_run:
            raise Exit(commands.dry_run(experiment, placement, as_json))
        if headless:
            raise Exit(commands.start(experiment, placement, as_json, detach, download))
        preparing.prepare(experiment)  # a fault in the data is the more useful thing to hear
        raise InputError("The workbench needs a terminal; add --headless to run without one.")
    check_placement(placement)
    if download:
        from dialtui.headless import preparing

        preparing.with_downloads(preparing.prepare(experiment), agreed=True)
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
    from dialtui.headless import store_commands

    store_commands.list_runs(as_json)


@app.command()
def experiments(as_json: Json = False) -> None:
    """List what has been launched, with the ids of whole sweeps."""
    from dialtui.headless import store_commands

    store_commands.list_experiments(as_json)


@app.command()
def attach(id: Id, headless: Headless = False, as_json: Json = False) -> None:
    """Watch runs. Leaving does not stop them."""
    from dialtui.runs import history
    from dialtui.runs.placement import Placement

    plan = history.find(id)
    if headless or as_json or not has_terminal():
        from dialtui.headless import commands

        raise Exit(commands.watch(plan, as_json))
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
    cluster: Cluster = None,
) -> None:
    """Continue runs from their checkpoints, headless."""
    from dialtui.headless import commands
    from dialtui.runs import history
    from dialtui.runs.devices import choose_placement

    placement = choose_placement(device, jobs, cluster)
    raise Exit(commands.resume(history.find(id), placement, as_json, detach))


@app.command()
def rm(
    id: Id,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask on a terminal.")] = False,
) -> None:
    """Delete a run, or an experiment's runs."""
    from dialtui.headless import store_commands

    store_commands.remove(id, ask=has_terminal() and not yes)


@app.command()
def export(
    id: Id,
    tensorboard: Annotated[
        Path | None, Option(metavar="DIR", help="Write TensorBoard event files there.")
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write CSV there. With neither, it is printed.")
    ] = None,
) -> None:
    """Export curves to TensorBoard or CSV."""
    from dialtui.headless import store_commands
    from dialtui.runs import history

    store_commands.export(history.find(id), tensorboard, csv)


@app.command()
def doctor(as_json: Json = False) -> None:
    """Check that this machine is ready for long runs."""
    from dialtui.headless.doctor import command

    raise Exit(command.doctor(as_json))
