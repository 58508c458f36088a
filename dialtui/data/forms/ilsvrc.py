"""tieredImageNet's classes, picked from ILSVRC-2012's train/<wnid>/."""

from pathlib import Path
from typing import Self

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import SPLITS, TIERED_IMAGENET, KnownDataset
from dialtui.data.forms.folders import ClassFolder, ClassFolders, Folders
from dialtui.data.walk import subfolders


class Ilsvrc(ClassFolders):
    title = "ILSVRC-2012's training images"

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        standard, reader = standard_split(TIERED_IMAGENET.name), cls(folder)
        if reader.class_names() == standard.keys():
            return reader
        # A part of ILSVRC has all its classes in train, which a few-shot dataset never has.
        in_train = {inner.name for inner in subfolders(folder / "train")}
        spans_splits = {standard.get(name) for name in in_train} >= set(SPLITS)
        return reader if spans_splits and Folders(folder).class_names() == in_train else None

    def benchmark(self) -> KnownDataset:
        return TIERED_IMAGENET

    def class_folders(self) -> list[ClassFolder]:
        standard = standard_split(TIERED_IMAGENET.name)
        folders = subfolders(self.path / "train") or subfolders(self.path)
        return [ClassFolder(f.name, None, f) for f in folders if f.name in standard]
