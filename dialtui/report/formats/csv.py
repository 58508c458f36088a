"""The JSON's records as rows, with a column for each axis."""

import csv
import io
from typing import Any

from dialtui.phrases import printable
from dialtui.report.formats.json import records
from dialtui.report.results import Report
from dialtui.runs.titles import value_title


def render(report: Report) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    rows = [(record.pop("labels"), record) for record in records(report)]
    fields = list(dict.fromkeys(field for _, record in rows for field in record))  # of any mode
    writer.writerow(map(_cell, [*fields, *rows[0][0]]))
    for labels, record in rows:
        writer.writerow(map(_cell, [*map(record.get, fields), *labels.values()]))
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return round(value, 4) if abs(value) > 0.01 else value
    if isinstance(value, int):
        return value
    text = printable(value_title(value)) if value else ""
    # A spreadsheet would run these as formulas.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
