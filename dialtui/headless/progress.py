"""Progress on standard error: bars on a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn
from rich.table import Column

from dialtui.headless.console import say
from dialtui.phrases import printable

LINE_SECONDS = 10


class Display(Protocol):
    def update(self, key: str, title: str, done: float, total: float, detail: str) -> None: ...

    def finish(self, key: str, last_word: str | None = None) -> None: ...


class Bars:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._bars: dict[str, TaskID] = {}

    def update(self, key: str, title: str, done: float, total: float, detail: str) -> None:
        if key not in self._bars:
            self._bars[key] = self._progress.add_task(printable(title), detail=detail)
        self._progress.update(self._bars[key], completed=done, total=total, detail=detail)

    def finish(self, key: str, last_word: str | None = None) -> None:
        if key in self._bars:
            self._progress.remove_task(self._bars.pop(key))
        if last_word:
            self._progress.console.out(printable(last_word), highlight=False)


class Lines:
    def __init__(self) -> None:
        self._said: dict[str, float] = {}

    def update(self, key: str, title: str, done: float, total: float, detail: str) -> None:
        if time.monotonic() - self._said.get(key, -LINE_SECONDS) >= LINE_SECONDS:
            self._said[key] = time.monotonic()
            say(f"{title}: {detail}")

    def finish(self, key: str, last_word: str | None = None) -> None:
        self._said.pop(key, None)
        if last_word:
            say(last_word)


@contextmanager
def display() -> Iterator[Display]:
    if not sys.stderr.isatty():
        yield Lines()
        return
    with Progress(
        TextColumn("{task.description}", markup=False, table_column=Column(max_width=36)),
        BarColumn(bar_width=None),
        TextColumn("{task.fields[detail]}", markup=False),
        console=Console(stderr=True),
        refresh_per_second=2,
        transient=True,
        expand=True,
        redirect_stdout=False,
    ) as progress:
        yield Bars(progress)


@contextmanager
def counting(
    amount: Callable[[int], str] = "{:,}".format,
) -> Iterator[Callable[[str, int, int], None]]:
    """A callback that shows the data layer's progress."""
    with display() as shown:

        def report(doing: str, done: int, total: int) -> None:
            shown.update(doing, doing, done, total, f"{amount(done)} of {amount(total)}")
            if done == total:
                shown.finish(doing)

        yield report
