"""What the forms share that keep many images in one file."""

import re
import zipfile
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from PIL import Image

from dialtui.catalogue.datasets import SPLITS, KnownDataset
from dialtui.data.forms.base import ImageClass, Reader, Sample
from dialtui.data.pickles import load_pickle, plain
from dialtui.data.walk import files_in
from dialtui.errors import InputError

Picture = Callable[[], Image.Image]


@dataclass(frozen=True)
class Bundles(Reader):
    files: tuple[Path, ...]  # one for each of `patterns`

    known: ClassVar[KnownDataset]
    patterns: ClassVar[Mapping[str, str]]  # a file's usual name -> the names that it may have

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        present = sorted(files_in(folder))
        found = {
            usual: next(filter(re.compile(f"/{pattern}$").search, present), None)
            for usual, pattern in cls.patterns.items()
        }
        if not cls.is_meant({usual for usual, path in found.items() if path}):
            return None
        if missing := [usual for usual, path in found.items() if not path]:
            raise InputError(
                f"{folder} holds {cls.title} without {', '.join(missing)}; put all the files "
                "in one folder."
            )
        return cls(folder, tuple(Path(path) for path in found.values() if path))

    @classmethod
    def is_meant(cls, present: set[str]) -> bool:
        """Whether these files, by their usual names, show that the folder is in this form."""
        return bool(present)

    @property
    def root(self) -> None:
        return None

    def benchmark(self) -> KnownDataset:
        return self.known

    def watched(self) -> Iterable[Path]:
        return self.files

    def classes(self, scratch: Path) -> list[ImageClass]:
        try:
            return list(self.read(scratch))
        except (LookupError, TypeError, ValueError, AttributeError, zipfile.BadZipFile) as error:
            cause = f"no entry {error}" if isinstance(error, KeyError) else error
            raise InputError(
                f"The files in {self.path} are named as {self.title} but hold something else "
                f"({cause}); get the original files."
            ) from None

    @abstractmethod
    def read(self, scratch: Path) -> Iterable[ImageClass]: ...


def for_each_split(usual: str, pattern: str) -> dict[str, str]:
    """Patterns for a file that each split has. {} stands for the split."""
    words = {"train": "train", "val": "val(idation)?", "test": "test"}
    return {usual.format(split): pattern.format(words[split]) for split in SPLITS}


def load_entries(path: Path) -> dict[str, Any]:
    return {plain(key): value for key, value in load_pickle(path).items()}


def rows_by_class(
    labels: Sequence[int], images: int, name: Callable[[int], str]
) -> dict[str, list[int]]:
    if len(labels) != images:
        raise ValueError(f"{len(labels):,} labels for {images:,} images")
    rows = defaultdict(list)
    for row, label in enumerate(labels):
        rows[label].append(row)
    return {name(label): members for label, members in rows.items()}


def numbered(split: str, label: int) -> str:
    """The name of a class whose file gives none."""
    return f"{split}-{label:03}"


def classes_of_rows(
    file: Path, split: str, rows: Mapping[str, Sequence[int]], picture: Callable[[int], Picture]
) -> Iterator[ImageClass]:
    def samples(members: Sequence[int]) -> Iterator[Sample]:
        return (Sample(f"{file.name}/{row}", picture(row)) for row in members)

    for name, members in rows.items():
        yield ImageClass(name, split, len(members), partial(samples, members))
