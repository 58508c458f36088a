"""Gidaris's miniImageNet_category_split_*.pickle.

train_phase_val and train_phase_test hold more images of the training classes, and are not read.
"""

from collections.abc import Iterator
from pathlib import Path

from dialtui.catalogue.datasets import MINI_IMAGENET, SPLITS
from dialtui.data.forms.base import ImageClass
from dialtui.data.forms.bundles import Bundles, classes_of_rows, load_entries, rows_by_class
from dialtui.data.image_stack import pickled_stack
from dialtui.data.pickles import plain

_FILES = [f"miniImageNet_category_split_{p}.pickle" for p in ("train_phase_train", "val", "test")]


class MiniGidaris(Bundles):
    title = "Gidaris's miniImageNet pickles"
    known = MINI_IMAGENET
    patterns = dict(zip(_FILES, _FILES, strict=True))  # noqa: RUF012

    def read(self, scratch: Path) -> Iterator[ImageClass]:
        for split, file in zip(SPLITS, self.files, strict=True):
            entries = load_entries(file)
            stack = pickled_stack(entries["data"], scratch)
            names = {label: name for name, label in plain(entries["catname2label"]).items()}
            rows = rows_by_class(plain(entries["labels"]), stack.shape[0], names.__getitem__)
            yield from classes_of_rows(file, split, rows, stack.picture)
