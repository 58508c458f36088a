"""dialtui data ..."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dialtui.cli.options import Json

app = typer.Typer(
    help="List, add, fetch and check datasets.", no_args_is_help=True, rich_markup_mode=None
)

Name = Annotated[str, Argument(metavar="NAME")]


@app.command("list")
def list_datasets(as_json: Json = False) -> None:
    """Show what is ready, with download sizes and licence terms."""
    from dialtui.headless import data_commands

    data_commands.list_datasets(as_json)


@app.command()
def add(
    name: Name,
    path: Annotated[
        Path,
        Argument(metavar="PATH", help="A folder, an archive or a CSV manifest.", readable=False),
    ],
    split_classes: Annotated[
        bool, Option("--split-classes", help="Pool its splits, and divide the classes instead.")
    ] = False,
) -> None:
    """Name your own images, or say where your copy of a benchmark is."""
    from dialtui.headless import data_commands

    data_commands.add_dataset(name, path, split_classes)


@app.command()
def remove(name: Name) -> None:
    """Forget a name. No file is deleted."""
    from dialtui.headless import data_commands

    data_commands.remove_dataset(name)


@app.command()
def fetch(name: Name) -> None:
    """Download a benchmark, or carry on with its download."""
    from dialtui.headless import data_commands

    data_commands.fetch_dataset(name)


@app.command()
def check(
    reference: Annotated[str, Argument(metavar="NAME|PATH")],
    as_json: Json = False,
    preset: Annotated[
        str | None, Option(metavar="NAME|FILE", help="Take the episode from this experiment.")
    ] = None,
    sets: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting.")
    ] = None,
) -> None:
    """Count classes and images, and report whatever is skipped or in two splits."""
    from dialtui.headless import data_commands

    data_commands.check_dataset(reference, preset, sets or [], as_json)
