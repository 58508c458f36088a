"""{train,val,test}/<class>/<image>, or <class>/<image>, or images alone."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import BENCHMARKS, KnownDataset, split_called
from dialtui.data.forms.base import UNLABELLED, ImageClass, Reader, Sample
from dialtui.data.suffixes import named_as_image
from dialtui.data.walk import files_in, files_under, natural, subfolders


class ClassFolder(NamedTuple):
    name: str
    split: str | None
    path: Path


class ClassFolders(Reader):
    """A form in which each class is a folder. Subclasses say which."""

    def class_folders(self) -> list[ClassFolder]:
        return [ClassFolder(folder.name, None, folder) for folder in subfolders(self.path)]

    def class_names(self) -> set[str]:
        return {folder.name for folder in self.class_folders()} - {UNLABELLED}

    def watched(self) -> Iterable[Path]:
        return [folder.path for folder in self.class_folders()]

    def classes(self, scratch: Path) -> Iterator[ImageClass]:
        for name, split, folder in self.class_folders():
            files = partial(files_in if name == UNLABELLED else files_under, folder)
            yield ImageClass(name, split, sum(1 for _ in files()), partial(self._samples, files))

    def _samples(self, files: Callable[[], Iterable[str]]) -> Iterator[Sample]:
        start = len(os.path.join(self.path, ""))
        for path in sorted(files(), key=natural):
            yield Sample(path[start:], path)


class Folders(ClassFolders):
    title = "folders of images"

    def class_folders(self) -> list[ClassFolder]:
        if not (splits := split_folders(self.path)):
            return [ClassFolder(UNLABELLED, None, self.path), *super().class_folders()]
        found = []
        for split, folder in splits:
            classes = [ClassFolder(inner.name, split, inner) for inner in subfolders(folder)]
            found += classes or [ClassFolder(UNLABELLED, split, folder)]
        return found

    def benchmark(self) -> KnownDataset | None:
        names = {folder.name for folder in subfolders(self.path)}
        return next((b for b in BENCHMARKS.values() if names == set(standard_split(b.name))), None)

    def watched(self) -> Iterable[Path]:
        return [self.path]

    def left_out(self) -> Iterator[tuple[str, str]]:
        if not (splits := [folder for _, folder in split_folders(self.path)]):
            return
        for folder in subfolders(self.path):
            if folder not in splits and any(map(named_as_image, files_under(folder))):
                yield str(folder), "not a train, val or test folder"
        for folder in filter(subfolders, (self.path, *splits)):
            for path in sorted(files_in(folder)):
                if not os.path.exists(path):
                    yield path, "a broken link"
                elif named_as_image(path):
                    yield path, "not in a class folder"


def split_folders(root: Path) -> list[tuple[str, Path]]:
    """Empty where the root holds classes, of which one may well be called `train`."""
    folders = subfolders(root)
    splits = [(split, folder) for folder in folders if (split := split_called(folder.name))]
    with_classes = sum(bool(subfolders(folder)) for _, folder in splits)
    others = len(folders) - len(splits)
    return splits if with_classes > 1 or (with_classes == 1 and others <= 2) else []
