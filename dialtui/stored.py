"""JSON files that state their format version: runs, experiments and the user's records."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.locks import locked

FORMAT = 1


class NewerFormatError(InputError):
    """Such a file is neither read, changed nor deleted."""


def write_stored(path: Path, document: dict[str, Any]) -> None:
    atomic.write_json(path, {"format": FORMAT, **document})


def read_stored(path: Path) -> dict[str, Any] | None:
    try:
        document = atomic.read_json(path)
        is_newer = document is not None and document["format"] > FORMAT
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged; mend it, or move it away to start anew.") from None
    if is_newer:
        raise NewerFormatError(f"A newer dialtui wrote {path}; upgrade dialtui to open it.")
    return document


def read_record(path: Path) -> dict[str, Any]:
    return (read_stored(path) or {}).get("entries", {})


@contextmanager
def changing_record(path: Path) -> Iterator[dict[str, Any]]:
    """For a table that several processes may change at once."""
    with locked(path.with_suffix(".lock")):
        entries = read_record(path)
        yield entries
        write_stored(path, {"entries": entries})
