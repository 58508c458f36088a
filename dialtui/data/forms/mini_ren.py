"""Ren's mini-imagenet-cache-<split>.pkl."""

from collections.abc import Iterator
from pathlib import Path

from dialtui.catalogue.datasets import MINI_IMAGENET, SPLITS
from dialtui.data.forms.base import ImageClass
from dialtui.data.forms.bundles import Bundles, classes_of_rows, for_each_split, load_entries
from dialtui.data.image_stack import pickled_stack
from dialtui.data.pickles import plain


class MiniRen(Bundles):
    title = "Ren's miniImageNet pickles"
    known = MINI_IMAGENET
    patterns = for_each_split("mini-imagenet-cache-{}.pkl", r"mini-imagenet-cache-{}\.pkl")

    def read(self, scratch: Path) -> Iterator[ImageClass]:
        for split, file in zip(SPLITS, self.files, strict=True):
            entries = load_entries(file)
            stack, rows = (
                pickled_stack(entries["image_data"], scratch),
                plain(entries["class_dict"]),
            )
            if not all(0 <= row < stack.shape[0] for members in rows.values() for row in members):
                raise ValueError("class_dict lists images that are not there")
            yield from classes_of_rows(file, split, rows, stack.picture)
