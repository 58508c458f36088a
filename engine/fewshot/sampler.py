"""Episodes as row numbers, many at once, from classes of any sizes."""

import numpy as np

from dialtui.data.images import Rows
from dialtui.data.noise.training_set import ABSENT


def distinct(random: np.random.Generator, sizes: Rows, count: int) -> Rows:
    """For each size, `count` different numbers below it, in random order (Floyd's algorithm)."""
    picks = np.empty((*sizes.shape, count), np.int64)
    for place in range(count):
        top = sizes - count + place
        pick = random.integers(0, top + 1)
        taken = (picks[..., :place] == pick[..., None]).any(-1)
        picks[..., place] = np.where(taken, top, pick)
    return random.permuted(picks, axis=-1)


class Sampler:
    def __init__(self, labels: Rows) -> None:
        """An image whose label is ABSENT is never drawn."""
        self._rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels == ABSENT) :]
        self._sizes = np.bincount(labels[self._rows])
        self._starts = np.cumsum(self._sizes) - self._sizes

    def episodes(
        self, random: np.random.Generator, shape: tuple[int, ...], ways: int, images: int
    ) -> Rows:
        """[*shape, way, image], without replacement, from the classes that are large enough."""
        usable = np.flatnonzero(self._sizes >= images)
        classes = usable[distinct(random, np.full(shape, len(usable)), ways)]
        places = distinct(random, self._sizes[classes], images)
        return self._rows[self._starts[classes][..., None] + places]
