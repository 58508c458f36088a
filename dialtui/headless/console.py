"""Output in which users' text stays text."""

import json
import shutil
import sys
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from dialtui.phrases import printable
from dialtui.report.formats.text import aligned


def say(text: str) -> None:
    """News goes to standard error, so that standard output holds results alone."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text))


def show_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def show_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Where a terminal is too narrow, each row's last cell goes on lines of its own."""
    rows, width = list(rows), terminal_width()
    lines = aligned(header, rows)
    if width and len(lines[1]) > width:
        title, rule, *starts = aligned(header[:-1], [row[:-1] for row in rows])
        lines = [title, rule]
        for start, row in zip(starts, rows, strict=True):
            rest = textwrap.wrap(printable(row[-1]), max(1, width - 4), break_on_hyphens=False)
            lines += [start, *(f"    {line}" for line in rest)]
    print("\n".join(lines))


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None
