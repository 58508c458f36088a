"""Output in which users' text stays text."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

from rich.cells import cell_len

from dialtui.phrases import printable


def say(text: str) -> None:
    """News goes to standard error, so that standard output holds results alone."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text))


def show_json(document: Any) -> None:
    print(json.dumps(document, indent=2))


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], file: TextIO | None = None
) -> None:
    """Aligned, and never cut to the terminal's width, so that an id can always be copied."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        padded = (c + " " * (width - cell_len(c)) for c, width in zip(line, widths, strict=True))
        print("  ".join(padded).rstrip(), file=file)
