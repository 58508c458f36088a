"""The stored decisions on a dataset's labels, which follow its files when they move."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dialtui.errors import InputError
from dialtui.home import home
from dialtui.models.collection import Collection
from dialtui.stored import changing_record, read_record

Record = dict[str, Any]  # "history": [path, given label, new label]; "digests": of those paths
Moves = dict[tuple[str, str], str]  # an old path and its given label, to the new path


class Decisions:
    """One belongs to a file and its given label, so it outlasts a change of model."""

    def __init__(self, data: Collection) -> None:
        key = hashlib.sha256(os.fsencode(data.name)).hexdigest()[:16]
        self._data, self._path = data, home() / "reviews" / f"{key}.json"
        self._rows = {(path, data.label_of(row)): row for row, path in enumerate(data.paths)}
        self.labels: dict[int, str] = {}  # an image's row, and the label that it is to have
        self._follow_moves()
        self._replay(read_record(self._path))

    def add(self, row: int, label: str) -> None:
        path = self._data.paths[row]
        with changing_record(self._path) as record:
            record.setdefault("history", []).append([path, self._data.label_of(row), label])
            if self._data.files[row] and (digest := _digest(path)):
                record.setdefault("digests", {})[path] = digest
        self._replay(record)

    def undo(self) -> int | None:
        """The row whose decision was taken back."""
        with changing_record(self._path) as record:
            history = record.setdefault("history", [])
            rows = [self._rows.get((path, given)) for path, given, _ in history]
            last = max((n for n, row in enumerate(rows) if row is not None), default=None)
            if last is not None:
                del history[last]
        self._replay(record)
        return None if last is None else rows[last]

    def _replay(self, record: Record) -> None:
        history = record.get("history", [])
        rows = ((self._rows.get((path, given)), label) for path, given, label in history)
        self.labels = {row: label for row, label in rows if row is not None}

    def _follow_moves(self) -> None:
        namesakes = defaultdict(list)
        for path, given in self._rows:
            namesakes[os.path.basename(path), given].append(path)
        for source in sorted(self._path.parent.glob("*.json")):
            with suppress(InputError, OSError):  # another dataset's record may be damaged
                record = read_record(source)
                if moves := dict(_moves(record, namesakes)):
                    self._take_over(source, record, moves)

    def _take_over(self, source: Path, record: Record, moves: Moves) -> None:
        """They are stored here before they leave there, so that a kill loses none."""
        with changing_record(self._path) as own:
            # First in the history, so that a decision made at the new place stands.
            own.setdefault("history", [])[:0] = [
                [moves[path, given], given, label]
                for path, given, label in record["history"]
                if (path, given) in moves
            ]
            digests = {new: record["digests"][old] for (old, _), new in moves.items()}
            own.setdefault("digests", {}).update(digests)
        with changing_record(source) as left:
            left["history"] = [entry for entry in left["history"] if tuple(entry[:2]) not in moves]


def _moves(
    record: Record, namesakes: dict[tuple[str, str], list[str]]
) -> Iterator[tuple[tuple[str, str], str]]:
    """A file has moved if it is gone, and one here has its name, its label and its bytes."""
    for old, given in {(path, given) for path, given, _ in record.get("history", [])}:
        candidates = namesakes.get((os.path.basename(old), given))
        digest = record.get("digests", {}).get(old)
        if candidates and digest and not os.path.exists(old):
            yield from (((old, given), new) for new in candidates if _digest(new) == digest)


def _digest(path: str) -> str | None:
    with suppress(OSError), open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    return None
