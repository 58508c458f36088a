"""The user's decisions on an audit's suspects, which are saved as they are made."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from dialtui.data.forms.manifest import manifest_text
from dialtui.errors import InputError
from dialtui.home import home
from dialtui.models.audit import Audit
from dialtui.models.collection import Entry
from dialtui.models.outputs import check_output, write_output
from dialtui.phrases import tallied
from dialtui.stored import changing_record, read_record

LEFT_OUT = ""  # in the place of a label


class Review:
    """A decision belongs to a path and its given label, so it outlasts a change of model."""

    def __init__(self, audit: Audit) -> None:
        self.audit, data = audit, audit.collection
        key = hashlib.sha256(os.fsencode(data.name)).hexdigest()[:16]
        self._path = home() / "reviews" / f"{key}.json"
        self._rows = {(path, data.label_of(row)): row for row, path in enumerate(data.paths)}
        self.decisions: dict[int, str] = {}  # an image's row, and the label that it is to have
        self._exported: tuple[Path, dict[int, str]] | None = None
        self._replay(read_record(self._path).get("history", []))

    def verdict(self, row: int) -> str:
        if (label := self.decisions[row]) == LEFT_OUT:
            return "left out"
        return "kept" if label == self.audit.collection.label_of(row) else "relabelled"

    @property
    def tally(self) -> Counter[str]:
        return Counter(map(self.verdict, self.decisions))

    @property
    def outcome(self) -> str:
        if not self.decisions:
            return ""
        if self._exported and self._exported[1] == self.decisions:
            return (
                f"Review: {tallied(self.tally)}. The corrected labels are in {self._exported[0]}."
            )
        return f"Review: {tallied(self.tally)}. To export that, review again and press s."

    def decide(self, row: int, label: str) -> None:
        data = self.audit.collection
        with changing_record(self._path) as record:
            record.setdefault("history", []).append([data.paths[row], data.label_of(row), label])
        self._replay(record["history"])

    def undo(self) -> int | None:
        """The row whose decision was taken back."""
        with changing_record(self._path) as record:
            history = record.setdefault("history", [])
            rows = [self._rows.get((path, given)) for path, given, _ in history]
            last = max((n for n, row in enumerate(rows) if row is not None), default=None)
            if last is not None:
                del history[last]
        self._replay(history)
        return None if last is None else rows[last]

    def export(self, path: Path) -> None:
        """A manifest of every image. One without a decision keeps its label."""
        check_output(path, self.audit.collection.inputs())
        entries = list(self._entries())
        files = [(file, label, split) for file, label, split in entries if file]
        if len(files) < len(entries):
            raise InputError(
                "A manifest lists files, and these images are not files of their own; audit a "
                "copy of them in folders."
            )
        write_output(path, manifest_text(files))
        self._exported = path, self.decisions

    def _entries(self) -> Iterator[Entry]:
        data = self.audit.collection
        splits: defaultdict[str, list[str | None]] = defaultdict(list)
        for label, split in dict.fromkeys(zip(data.labels.tolist(), data.splits, strict=True)):
            splits[data.classes[label]].append(split)
        for _, name, split in data.held_out:
            splits.setdefault(name, [split])
        listed = set()
        for row, (file, split) in enumerate(zip(data.files, data.splits, strict=True)):
            if (label := self.decisions.get(row, data.label_of(row))) != LEFT_OUT:
                # An image follows its new class, which would otherwise lie in two splits.
                homes = splits.setdefault(label, [split])
                yield file, label, split if split in homes else homes[0]
                listed.add(file)
        # Outlier noise may have taken a held-out image, and a manifest gives each file one label.
        yield from (entry for entry in data.held_out if entry[0] not in listed)

    def _replay(self, history: list[list[str]]) -> None:
        rows = ((self._rows.get((path, given)), label) for path, given, label in history)
        self.decisions = {row: label for row, label in rows if row is not None}
