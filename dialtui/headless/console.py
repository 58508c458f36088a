"""Output in which users' text stays text."""

import json
import shutil
import sys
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
    print("\n".join(aligned(header, rows)))


def terminal_width() -> int | None:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else None
