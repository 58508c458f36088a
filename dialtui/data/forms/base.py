"""What the reader of a form provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PIL import Image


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

    def watched(self) -> Iterable[Path | str]:
        """The files and folders whose change makes the cache stale."""
        return [self.path]

    @abstractmethod
    def classes(self) -> Iterable[ImageClass]:
        """Called in the packer's process only, so it may be slow."""
