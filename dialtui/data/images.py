"""Selections of packed images, which copy no pixels until asked."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dialtui.data.pack import Pack, PackedClass, turn_suffix

Rows = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Images:
    packs: tuple[Pack, ...]
    places: Rows  # [image, 2]: which pack, and which row of it

    @classmethod
    def of(cls, pack: Pack, classes: Sequence[PackedClass]) -> Self:
        rows = np.concatenate([np.arange(c.start, c.start + c.size) for c in classes])
        turns = np.repeat([c.turns for c in classes], [c.size for c in classes])
        views = [pack.turned(count) for count in range(1, turns.max(initial=0) + 1)]
        return cls((pack, *views), np.column_stack([turns, rows]))

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: Rows | NDArray[np.bool_]) -> Self:
        return replace(self, places=self.places[rows])

    def __add__(self, other: Self) -> Self:
        places = other.places.copy()
        places[:, 0] += len(self.packs)
        return type(self)(self.packs + other.packs, np.concatenate([self.places, places]))

    @property
    def side(self) -> int:
        return self.packs[0].side

    def pixels(self, rows: Rows) -> NDArray[np.uint8]:
        """[*rows.shape, side, side, 3]"""
        owner, row = self.places[rows.ravel()].T
        if len(self.packs) == 1:
            pixels = self.packs[0].pixels[row]
        else:
            pixels = np.empty((len(row), self.side, self.side, 3), np.uint8)
            for number, pack in enumerate(self.packs):
                pixels[owner == number] = pack.pixels[row[owner == number]]
        return pixels.reshape(*rows.shape, *pixels.shape[1:])

    def names(self) -> list[str]:
        """Each image's path from its dataset's root. A turned one's ends in @90, @180 or @270."""
        return [pack.names[row] + turn_suffix(pack.turns) for pack, row in self._each()]

    def files(self) -> list[Path | None]:
        """Each image's absolute path, or None where it has no file of its own."""
        return [pack.root and pack.root / pack.names[row] for pack, row in self._each()]

    def _each(self) -> Iterator[tuple[Pack, int]]:
        return ((self.packs[owner], row) for owner, row in self.places.tolist())

    @cached_property
    def digests(self) -> NDArray[np.uint64]:
        starts = np.cumsum([0, *(len(pack.digests) for pack in self.packs)])
        every = np.concatenate([pack.digests for pack in self.packs])
        return every[starts[self.places[:, 0]] + self.places[:, 1]]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.digests.tobytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class Split:
    """Labelled images, class after class."""

    images: Images
    classes: list[str]
    sizes: Rows

    @cached_property
    def labels(self) -> Rows:
        return np.repeat(np.arange(len(self.classes)), self.sizes)

    @cached_property
    def fingerprint(self) -> str:
        content = json.dumps([self.classes, self.sizes.tolist(), self.images.fingerprint])
        return hashlib.sha256(content.encode()).hexdigest()
