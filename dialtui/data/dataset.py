"""A pack with its classes divided into train, val and test."""

import itertools
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from dialtui.catalogue.added import added_datasets
from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import BENCHMARKS, SPLITS, dataset_names
from dialtui.data.class_split import recorded_split
from dialtui.data.forms.base import UNLABELLED
from dialtui.data.images import Images, Split
from dialtui.data.pack import Pack, PackedClass
from dialtui.data.source import Source
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of

_STRAY_SHARE = 0.01  # of a benchmark's images, which may be unreadable in a copy


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    pack: Pack
    holds_out: bool = True  # whether a missing val or test split is taken from training

    @cached_property
    def undivided(self) -> Self:
        return self if self.source.split_classes else replace(self, holds_out=False)

    @property
    def mirrors(self) -> bool:
        return self.source.known is None or self.source.known.mirrors

    @cached_property
    def labelled(self) -> list[PackedClass]:
        """Every class with its split, unturned."""
        classes = [entry for entry in self.pack.classes if entry.name != UNLABELLED]
        known = self.source.known
        if self.source.split_classes:
            return self._with_every_split([c._replace(split=None) for c in _pooled(classes)])
        if known and known.name in BENCHMARKS:
            return self._in_standard_split(classes, standard_split(known.name))
        classes = _pooled(classes, within_splits=True)
        return classes if _in_several_splits(classes) else self._with_every_split(classes)

    @cached_property
    def shared_classes(self) -> list[str]:
        return _in_several_splits(self.labelled)

    @cached_property
    def gap(self) -> str | None:
        """A warning, where this is a benchmark with other classes or images than the standard."""
        known = self.source.known
        if not known or known.name not in BENCHMARKS:
            return None
        classes = len({entry.name for entry in self.labelled if entry.size})
        images = sum(entry.size for entry in self.labelled)
        if classes < (expected := len(standard_split(known.name))):
            finding = f"Only {classes:,} of {known.name}'s {expected:,} classes are here"
        elif abs(images - known.images) > _STRAY_SHARE * known.images:
            finding = f"This {known.name} has {images:,} images instead of {known.images:,}"
        else:
            return None
        return f"{finding}, so results will not compare with published ones."

    @cached_property
    def division(self) -> str | None:
        """A note, where the files leave the splits to us."""
        own = {entry.split for entry in self.pack.classes}
        if self.source.known or not (self.labelled and self.holds_out) or own >= set(SPLITS):
            return None
        counts = Counter(entry.split for entry in self.labelled)
        parts = ", ".join(f"{counts[split]:,} {split}" for split in SPLITS)
        return (
            f"{self.source.name} lacks a val or test split, so its classes are divided by a "
            f"recorded split: {parts}."
        )

    def refuse_shared_classes(self) -> None:
        if shared := self.shared_classes:
            raise InputError(
                f"{self.source.name} has {counted(len(shared), 'class')} in more than one split "
                f"({some_of(shared)}), but few-shot tests need unseen classes; put each class in "
                f"one split, or pool the images and split by class with `{self._split_command()}`."
            )

    def classes(self, split: str) -> list[PackedClass]:
        self.refuse_shared_classes()
        if classes := [entry for entry in self.labelled if entry.split == split]:
            return self._with_turns(classes)
        if not self.labelled:
            raise InputError(
                f"{self.source.name} has images but no classes; put them in a folder for each "
                "class, or use it as data.auxiliary."
            )
        raise InputError(
            f"{self.source.name} has no {split} classes; add classes, or lay it out as "
            f"{{{','.join(SPLITS)}}}/<class>/<image>."
        )

    def split(self, classes: list[PackedClass]) -> Split:
        sizes = np.array([entry.size for entry in classes])
        return Split(Images.of(self.pack, classes), [entry.name for entry in classes], sizes)

    def images(self, split: str | None) -> Images:
        """Without their labels: one split's, or all."""
        if split is None:
            return Images.of(self.pack, self._with_turns(self.pack.classes))
        unlabelled = [entry for entry in self.pack.classes if entry.name == UNLABELLED]
        # Images of a split's own come before classes that were moved there for want of any.
        for classes in (unlabelled, self.labelled):
            if chosen := [entry for entry in classes if entry.split == split and entry.size]:
                return Images.of(self.pack, self._with_turns(chosen))
        return Images.of(self.pack, self.classes(split))

    def _in_standard_split(
        self, classes: list[PackedClass], standard: dict[str, str]
    ) -> list[PackedClass]:
        # A benchmark's own files may number their classes, but a folder's strangers are left out.
        keeps_own = self.source.reader.root is None
        placed = (
            entry._replace(split=standard.get(entry.name, entry.split if keeps_own else None))
            for entry in _pooled(classes, within_splits=keeps_own)
        )
        return [entry for entry in placed if entry.split]

    def _with_every_split(self, classes: list[PackedClass]) -> list[PackedClass]:
        """A missing val or test split is taken from the training classes."""
        held_out = [s for s in SPLITS[1:] if all(entry.split != s for entry in classes)]
        sizes = {c.name: c.size for c in classes if c.split in (None, "train") and c.size}
        if not held_out or not sizes:
            return classes
        splits = recorded_split(self.source.reader.path, sizes, held_out) if self.holds_out else {}
        return [c._replace(split=splits.get(c.name, c.split or "train")) for c in classes]

    def _with_turns(self, classes: list[PackedClass]) -> list[PackedClass]:
        """The unturned classes come first, so they keep their positions."""
        if not (self.source.known and self.source.known.quarter_turns):
            return classes
        return [entry.turned(turns) for turns in range(4) for entry in classes]

    def _split_command(self) -> str:
        name, added = self.source.name, added_datasets().get(self.source.name)
        path = added.path if added else self.source.reader.path
        if Path(name).is_absolute():
            path = Path(name)
            name = re.sub(r"\W+", "-", path.stem.lower()).strip("-") or "photos"
            while name in (*dataset_names(), *SPLITS):
                name += "-by-class"
        return f"dialtui data add {name} {shlex.quote(str(path))} --split-classes"


def _pooled(classes: Iterable[PackedClass], within_splits: bool = False) -> list[PackedClass]:
    """Classes of one name as one. They lie side by side in a pack."""
    groups = itertools.groupby(classes, lambda c: (c.name, within_splits and c.split))
    parts = (list(group) for _, group in groups)
    return [part[0]._replace(size=sum(entry.size for entry in part)) for part in parts]


def _in_several_splits(classes: Iterable[PackedClass]) -> list[str]:
    return [name for name, splits in Counter(entry.name for entry in classes).items() if splits > 1]
