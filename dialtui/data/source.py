"""From a dataset's name or path to the reader of its files."""

from dataclasses import dataclass
from pathlib import Path

from dialtui.catalogue.datasets import GLYPHS, KnownDataset, dataset_names
from dialtui.data.forms.base import Reader
from dialtui.data.forms.folders import Folders
from dialtui.data.forms.glyphs import Glyphs, fonts_folder
from dialtui.errors import InputError
from dialtui.phrases import nearest


@dataclass(frozen=True)
class Source:
    name: str  # as the user wrote it
    reader: Reader
    known: KnownDataset | None = None


def find_source(reference: str) -> Source:
    if reference == GLYPHS.name:
        return Source(reference, Glyphs(fonts_folder()), GLYPHS)
    path = Path(reference)
    if not path.is_absolute():
        raise InputError(
            f"There is no dataset or folder called {reference!r}; give a folder's path, or a "
            f"name such as {nearest(reference, dataset_names())}."
        )
    if not path.is_dir():
        raise InputError(
            f"There is no folder {path}; give one with train, val and test folders of classes."
        )
    return Source(reference, Folders(path.resolve()))
