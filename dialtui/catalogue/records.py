"""Versioned files in the home that several processes may change at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.locks import locked

FORMAT = 1


def read_record(path: Path) -> dict[str, Any]:
    try:
        document = atomic.read_json(path) or {"format": FORMAT, "entries": {}}
        if document["format"] > FORMAT:
            raise InputError(f"A newer dialtui wrote {path}; upgrade dialtui to open it.")
        return dict(document["entries"])
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is damaged; mend it, or move it away to start anew.") from None


@contextmanager
def changing_record(path: Path) -> Iterator[dict[str, Any]]:
    with locked(path.with_suffix(".lock")):
        entries = read_record(path)
        yield entries
        atomic.write_json(path, {"format": FORMAT, "entries": entries})
