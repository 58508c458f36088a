"""dialtui report and dialtui bound."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from dialtui.cli.options import Id, Json

app = typer.Typer(rich_markup_mode=None)

_CHART_WIDTH, _CHART_HEIGHT = 100, 16


@app.command()
def report(
    id: Id,
    format: Annotated[
        str, Option(metavar="NAME", help="text, markdown, csv, latex or json.")
    ] = "text",
    figures: Annotated[
        Path | None, Option(metavar="DIR", help="Draw the figures there, as PDF and PNG.")
    ] = None,
    whole: Annotated[
        bool, Option("--all", help="As text too, give all of a regression's tables.")
    ] = False,
) -> None:
    """Print an experiment's table, finished or not."""
    from dialtui.headless import report_commands
    from dialtui.headless.console import terminal_width
    from dialtui.report.results import make_report
    from dialtui.runs import history

    format = report_commands.check_format(format)
    made = make_report(history.find(id))
    if figures:
        report_commands.save_figures(made, figures)
    if figures and format == "text":
        from dialtui.report.charts import main_charts
        from dialtui.ui.plots.chart_text import chart_text

        width = min(terminal_width() or _CHART_WIDTH, _CHART_WIDTH)
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        for chart in main_charts(made):
            print(chart_text(chart, width, _CHART_HEIGHT, colour), end="\n\n")
    report_commands.show_report(made, format, whole)


@app.command()
def bound(
    run: Annotated[str, Argument(metavar="RUN", help="A finished run. A prefix will do.")],
    sigma: Annotated[float, Option(help="The Gaussian prior's standard deviation.")] = 0.01,
    as_json: Json = False,
) -> None:
    """Measure the terms of the DIAL paper's generalisation bounds."""
    from dialtui.headless import report_commands
    from dialtui.runs import history

    report_commands.show_bound(history.find(run), sigma, as_json)
