"""A report as a document. Users' names stay text in every format."""

from pkgutil import resolve_name

from dialtui.report.results import Report

SUFFIXES = {"text": ".txt", "markdown": ".md", "csv": ".csv", "latex": ".tex", "json": ".json"}


def render(report: Report, format: str) -> str:
    return resolve_name(f"{__name__}.{format}:render")(report)
