"""Features as directions, and their nearest neighbours. Neither looks at labels."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from dialtui.data.images import Rows
from dialtui.models.feature_cache import Features

_NUMBERS_AT_ONCE = 4_000_000
_SEARCHED = 16_384  # the most images among which neighbours are looked for
_RIDGE = 2.0  # of the mean variance, so that whitening does not blow up what barely varies


class Space:
    """Centred unit vectors. Whitened, a few strong directions no longer drown the rest."""

    def __init__(self, features: Features, whiten: bool) -> None:
        directions = _unit(features)
        self._centre = directions.mean(0)
        self._turn = None
        if whiten:
            directions -= self._centre
            variances, axes = np.linalg.eigh(directions.T @ directions)
            self._turn = axes / np.sqrt(variances + _RIDGE * variances.mean() + 1e-6)

    def __call__(self, features: Features) -> Features:
        centred = _unit(features) - self._centre
        return _unit(centred if self._turn is None else centred @ self._turn)


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Of the rows of a table that is too large to hold."""
    size = max(1, _NUMBERS_AT_ONCE // columns)
    return (slice(start, min(rows, start + size)) for start in range(0, rows, size))


def largest(table: NDArray[np.floating], count: int) -> Rows:
    """The columns of each row's largest values, in falling order."""
    columns = np.argpartition(table, -count, axis=1)[:, -count:]
    order = np.argsort(-np.take_along_axis(table, columns, 1), axis=1)
    return np.take_along_axis(columns, order, 1)


def nearest_among(points: Features, queries: Features, count: int) -> Rows:
    parts = blocks(len(queries), len(points))
    return np.concatenate([largest(queries[part] @ points.T, count) for part in parts])


def neighbours(points: Features, count: int) -> Rows:
    """Each point's nearest others. A large set is halved across its widest direction first."""
    if len(points) <= _SEARCHED:
        found = nearest_among(points, points, count + 1)
        is_own = found == np.arange(len(points))[:, None]  # not always first, among duplicates
        return np.take_along_axis(found, np.argsort(is_own, axis=1, kind="stable")[:, :count], 1)
    sample = points[:: len(points) // 2048]
    widest = np.linalg.eigh(np.cov(sample.T))[1][:, -1].astype(np.float32)
    found = np.empty((len(points), count), np.int64)
    for half in np.array_split(np.argsort(points @ widest), 2):
        found[half] = half[neighbours(points[half], count)]
    return found


def _unit(vectors: Features) -> Features:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
