"""MetaOptNet's CIFAR_FS_<split>.pickle, whose classes have numbers alone."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import CIFAR_FS, SPLITS
from dialtui.data.forms.base import ImageClass
from dialtui.data.forms.bundles import (
    Bundles,
    classes_of_rows,
    for_each_split,
    load_entries,
    numbered,
    rows_by_class,
)
from dialtui.data.image_stack import pickled_stack
from dialtui.data.pickles import plain


class CifarFsPickles(Bundles):
    title = "MetaOptNet's CIFAR-FS pickles"
    known = CIFAR_FS
    patterns = for_each_split("CIFAR_FS_{}.pickle", r"CIFAR_FS_{}\.pickle")

    def read(self, scratch: Path) -> Iterator[ImageClass]:
        for split, file in zip(SPLITS, self.files, strict=True):
            entries = load_entries(file)
            stack, labels = pickled_stack(entries["data"], scratch), plain(entries["labels"])
            rows = rows_by_class(labels, stack.shape[0], _naming(split, set(labels)))
            yield from classes_of_rows(file, split, rows, stack.picture)


def _naming(split: str, labels: set[int]) -> Callable[[int], str]:
    """CIFAR-100's names, where the numbers are its own, which count in alphabetical order."""
    standard = standard_split(CIFAR_FS.name)
    names = {n: name for n, name in enumerate(sorted(standard)) if standard[name] == split}
    return names.__getitem__ if labels <= names.keys() else partial(numbered, split)
