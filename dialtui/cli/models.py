"""dialtui predict."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(rich_markup_mode=None)


@app.command()
def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A finished run. A prefix will do.")],
    support: Annotated[Path, Option(metavar="PATH", help="What is known: a CSV of x and y.")],
    query: Annotated[Path, Option(metavar="PATH", help="What is asked: a CSV of x.")],
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Write there instead of standard output.")
    ] = None,
) -> None:
    """Predict from a few examples."""
    from dialtui.headless import model_commands

    model_commands.predict(model, support, query, csv)
