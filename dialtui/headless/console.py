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
    """The cells that a terminal has no room for go on lines of their own, below their row."""
    rows, width, kept = list(rows), terminal_width() or sys.maxsize, len(header)
    while True:
        title, rule, *starts = aligned(header[:kept], [row[:kept] for row in rows])
        if len(rule) <= width or kept == 1:
            break
        kept -= 1
    print(title, rule, sep="\n")
    for start, row in zip(starts, rows, strict=True):
        print(start)
        for cell in row[kept:]:
            for line in textwrap.wrap(printable(cell), max(1, width - 4), break_on_hyphens=False):
                print(f"    {line}")


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None
