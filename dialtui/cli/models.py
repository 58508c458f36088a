"""dialtui audit and dialtui predict."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dialtui.cli.options import has_terminal
from dialtui.errors import InputError

app = typer.Typer(rich_markup_mode=None)

Model = Annotated[
    str | None,
    Argument(
        metavar="[MODEL]",
        help="A finished run (a prefix will do), timm:NAME or timm:FOLDER. Default: DINOv2-small.",
    ),
]
OneDevice = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or cuda:1.")]


@app.command()
def audit(
    model: Model = None,
    data: Annotated[
        str | None,
        Option(metavar="DIR", help="A folder, manifest or dataset. Default: the run's own."),
    ] = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write every image, most suspect first.")
    ] = None,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write a page that shows the suspects.")
    ] = None,
    review: Annotated[
        bool, Option("--review", help="Decide on each, and export a corrected manifest.")
    ] = False,
    device: OneDevice = "auto",
) -> None:
    """Rank the labels that are likely to be wrong."""
    if review and not has_terminal():
        raise InputError("--review needs a terminal; without one, use --html or --csv.")
    from dialtui.headless import model_commands

    found = model_commands.audit(model, data, csv, html, device)
    if review:
        from dialtui.models.review import Review
        from dialtui.runs.placement import Placement
        from dialtui.ui.app import run_workbench

        run_workbench(None, Placement(), review=Review(found))


@app.command()
def predict(
    support: Annotated[
        Path,
        Option(
            metavar="PATH",
            help="What is known: class folders or a manifest. For regression, a CSV of x and y.",
        ),
    ],
    query: Annotated[
        Path,
        Option(
            metavar="PATH",
            help="What is asked: a folder, a manifest or an image. For regression, a CSV of x.",
        ),
    ],
    model: Model = None,
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write there instead of standard output.")
    ] = None,
    device: OneDevice = "auto",
) -> None:
    """Predict from a few examples."""
    from dialtui.headless import model_commands

    model_commands.predict(model, support, query, csv, device)
