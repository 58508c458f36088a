"""{train,val,test}/<class>/<image>, or <class>/<image>, or images alone."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from dialtui.catalogue.datasets import SPLITS
from dialtui.data.forms.base import ImageClass, Reader, Sample
from dialtui.data.walk import files_under, natural, subfolders


class Folders(Reader):
    def classes(self) -> Iterator[ImageClass]:
        folders = subfolders(self.path)
        splits = [f for f in folders if f.name in SPLITS and subfolders(f)]
        for split in splits:
            for folder in subfolders(split):
                yield self._class(folder, folder.name, split.name)
        if not splits:
            for folder in folders or [self.path]:
                yield self._class(folder, folder.name, None)

    def _class(self, folder: Path, name: str, split: str | None) -> ImageClass:
        size = sum(1 for _ in files_under(folder))
        return ImageClass(name, split, size, partial(self._samples, folder))

    def _samples(self, folder: Path) -> Iterator[Sample]:
        start = len(os.path.join(self.path, ""))
        for path in sorted((file.path for file in files_under(folder)), key=natural):
            yield Sample(path[start:], path)
