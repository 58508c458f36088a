"""What the reader of a form provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple

from PIL import Image

from dialtui.catalogue.datasets import KnownDataset

UNLABELLED = ""  # the name of the class of images that have none


class Sample(NamedTuple):
    name: str  # its path from the dataset's root
    content: str | Callable[[], Image.Image]  # a file, or a picklable way to make the image


@dataclass(frozen=True)
class ImageClass:
    name: str
    split: str | None
    size: int
    samples: Callable[[], Iterable[Sample]]  # lazy, so that one class is in memory at a time


@dataclass(frozen=True)
class Reader(ABC):
    path: Path

    title: ClassVar[str]

    @classmethod
    def at(cls, folder: Path) -> "Reader | None":
        """The reader, if the folder is in this form. It must be quick."""
        return None

    @property
    def root(self) -> Path | None:
        """Where the samples' names start, if they are files."""
        return self.path

    def benchmark(self) -> KnownDataset | None:
        """The benchmark that these files can only be."""
        return None

    def class_names(self) -> set[str] | None:
        """None where telling would take a read of the images."""
        return None

    def watched(self) -> Iterable[Path | str]:
        """The files and folders whose change makes the cache stale."""
        return [self.path]

    def left_out(self) -> Iterable[tuple[str, str]]:
        """The paths that may hold images but are in no class, each with the reason."""
        return []

    @abstractmethod
    def classes(self, scratch: Path) -> Iterable[ImageClass]:
        """May be slow. What it writes in `scratch` lasts until the samples have been read."""
