"""The JSON's records as rows, with a column for each axis."""

from typing import Any

from dialtui.csv_output import csv_text
from dialtui.report.formats.json import records
from dialtui.report.results import Report
from dialtui.runs.titles import value_title


def render(report: Report) -> str:
    rows = [(record.pop("labels"), record) for record in records(report)]
    fields = list(dict.fromkeys(field for _, record in rows for field in record))  # of any mode
    body = ([*map(record.get, fields), *labels.values()] for labels, record in rows)
    return csv_text(map(_cell, row) for row in ([*fields, *rows[0][0]], *body))


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4) if abs(value) > 0.01 else value
    if isinstance(value, int):
        return value
    return value_title(value) if value else ""
