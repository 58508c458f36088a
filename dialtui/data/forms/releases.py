"""Class folders among a release's other files: CUB's images/, and Bertinetto's data/."""

from pathlib import Path

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import CIFAR_FS, CUB, KnownDataset
from dialtui.data.forms.folders import ClassFolder, ClassFolders
from dialtui.data.walk import subfolders


class _Release(ClassFolders):
    inner: str
    known: KnownDataset

    @classmethod
    def at(cls, folder: Path) -> ClassFolders | None:
        reader = cls(folder)
        names = reader.class_names()
        # One is too few to tell: data/train is more likely a split than CIFAR's class of trains.
        is_release = len(names) > 1 and names <= standard_split(cls.known.name).keys()
        return reader if is_release else None

    def benchmark(self) -> KnownDataset:
        return self.known

    def class_folders(self) -> list[ClassFolder]:
        return [ClassFolder(f.name, None, f) for f in subfolders(self.path / self.inner)]


class Cub2011(_Release):
    title, inner, known = "CUB_200_2011", "images", CUB


class Bertinetto(_Release):
    title, inner, known = "Bertinetto's cifar100", "data", CIFAR_FS
