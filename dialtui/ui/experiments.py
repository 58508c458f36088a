"""The experiments that have been launched, from this terminal or any other."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from dialtui.phrases import counted
from dialtui.runs.history import experiments_folder
from dialtui.stored import read_stored
from dialtui.ui.damage import UNREADABLE
from dialtui.ui.dialogs.option import Option

MOST_LISTED = 200


def last_launch() -> int | None:
    """A number that changes whenever an experiment is launched."""
    try:
        return experiments_folder().stat().st_mtime_ns
    except OSError:
        return None


def experiment_options(open_by_id: Callable[[str], object]) -> Iterator[Option]:
    """The latest first."""
    launches = sorted(
        ((p.stat().st_mtime, p) for p in experiments_folder().glob("*.json")), reverse=True
    )
    for launched, path in launches[:MOST_LISTED]:
        with suppress(*UNREADABLE):
            stored = read_stored(path) or {}
            runs = len({run["id"] for run in stored["runs"]} - {None})
            when = time.strftime("%d %b %H:%M", time.localtime(launched))
            axes = ", ".join(stored["experiment"].get("sweep", {}))
            note = f"{when} · {path.stem} · {counted(runs, 'run')}"
            yield Option(
                stored["name"], partial(open_by_id, path.stem), note, axes and f"Sweeps {axes}"
            )
