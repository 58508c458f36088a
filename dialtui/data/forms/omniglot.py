"""Omniglot's official images_{background,evaluation}/<alphabet>/<character>/."""

from pathlib import Path
from typing import Self

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import OMNIGLOT, KnownDataset
from dialtui.data.forms.folders import ClassFolder, ClassFolders
from dialtui.data.walk import subfolders

_HALVES = ("images_background", "images_evaluation")


class Omniglot(ClassFolders):
    title = "Omniglot's alphabets"

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        return cls(folder) if all((folder / half).is_dir() for half in _HALVES) else None

    def benchmark(self) -> KnownDataset | None:
        return OMNIGLOT if self.class_names() & standard_split(OMNIGLOT.name).keys() else None

    def class_folders(self) -> list[ClassFolder]:
        # Unzipping by a double click can wrap each half in a folder of the same name.
        halves = [
            self.path / h / h if (self.path / h / h).is_dir() else self.path / h for h in _HALVES
        ]
        return [
            ClassFolder(f"{alphabet.name}/{character.name}", None, character)
            for half in halves
            for alphabet in subfolders(half)
            for character in subfolders(alphabet)
        ]
