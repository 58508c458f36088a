"""The experiments that have been launched, from this terminal or any other."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from dialtui.phrases import counted
from dialtui.runs.history import experiments_folder, launches
from dialtui.ui.dialogs.option import Option

MOST_LISTED = 200


def last_launch() -> int | None:
    """A number that changes whenever an experiment is launched."""
    try:
        return experiments_folder().stat().st_mtime_ns
    except OSError:
        return None


def experiment_options(done: set[str], open_by_id: Callable[[str], object]) -> Iterator[Option]:
    """The latest first."""
    for launch in islice(launches(), MOST_LISTED):
        runs = f"{len(launch.runs & done):,} of {counted(len(launch.runs), 'run')} done"
        sweeps = f"Sweeps {', '.join(launch.axes)}" * bool(launch.axes)
        note = f"{launch.when} · {launch.id} · {runs}"
        yield Option(launch.name, partial(open_by_id, launch.id), note, sweeps)
