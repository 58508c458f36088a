"""The review of an audit's suspects, and the corrected manifest that comes of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from dialtui.data.forms.manifest import manifest_text
from dialtui.errors import InputError
from dialtui.models.audit import Audit
from dialtui.models.collection import Entry
from dialtui.models.decisions import Decisions
from dialtui.models.outputs import check_output, write_output
from dialtui.phrases import tallied

LEFT_OUT = ""  # in the place of a label


class Review:
    def __init__(self, audit: Audit) -> None:
        self.audit, self._stored = audit, Decisions(audit.collection)
        self.decide, self.undo = self._stored.add, self._stored.undo
        self._exported: tuple[Path, dict[int, str]] | None = None

    @property
    def decisions(self) -> dict[int, str]:
        return self._stored.labels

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
