"""The user's decisions on labels. One history serves all datasets, so theirs may move."""

import hashlib
import os
from collections import defaultdict
from contextlib import suppress

from dialtui.home import home
from dialtui.models.collection import Collection
from dialtui.stored import changing_record, read_record

_BYTES_READ = 1 << 16  # which, with its size, tell a photo from its namesakes

Decision = list[str]  # an image's name in its dataset, its given label, its stamp, the new label


class Decisions:
    def __init__(self, data: Collection) -> None:
        self._data, self._path = data, home() / "reviews.json"
        self._names = data.images.names()
        self._namesakes: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for row, name in enumerate(self._names):
            self._namesakes[name, data.label_of(row)].append(row)
        self._stamps: dict[int, str] = {}
        self.labels: dict[int, str] = {}  # an image's row, and the label that it is to have
        self._replay(read_record(self._path).get("history", []))

    def add(self, row: int, label: str) -> None:
        decision = [self._names[row], self._data.label_of(row), self._stamp(row), label]
        with changing_record(self._path) as record:
            record.setdefault("history", []).append(decision)
        self._replay(record["history"])

    def undo(self) -> int | None:
        """The row whose decision was taken back."""
        with changing_record(self._path) as record:
            history = record.setdefault("history", [])
            rows = [self._row_of(decision) for decision in history]
            last = max((n for n, row in enumerate(rows) if row is not None), default=None)
            if last is not None:
                del history[last]
        self._replay(history)
        return None if last is None else rows[last]

    def _replay(self, history: list[Decision]) -> None:
        rows = ((self._row_of(decision), decision[-1]) for decision in history)
        self.labels = {row: label for row, label in rows if row is not None}

    def _row_of(self, decision: Decision) -> int | None:
        name, given, stamp, _ = decision
        for row in self._namesakes.get((name, given), ()):
            with suppress(OSError):
                if self._stamp(row) == stamp:
                    return row
        return None

    def _stamp(self, row: int) -> str:
        """Of the file, since the pixels that a model is shown depend on the model."""
        if row not in self._stamps:
            content = os.fsencode(self._data.name)
            if file := self._data.files[row]:
                with file.open("rb") as opened:
                    content = b"%d %b" % (file.stat().st_size, opened.read(_BYTES_READ))
            self._stamps[row] = hashlib.sha256(content).hexdigest()[:16]
        return self._stamps[row]
