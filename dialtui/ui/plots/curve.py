"""A series of any length in a fixed number of buckets, so that drawing it takes a fixed time."""

import math

import numpy as np

from dialtui.runs.events import Series
from dialtui.ui.plots.axis import LARGEST
from dialtui.ui.plots.figure import Floats

MOST_BUCKETS = 512
LEAST_SMOOTHING_STEPS = 10


class Curve:
    def __init__(self, last_step: int) -> None:
        self._width = 1 << (last_step // MOST_BUCKETS).bit_length()
        self._buckets = last_step // self._width + 1
        self._last_step = last_step
        self._clear()

    def _clear(self) -> None:
        self.first_undefined: int | None = None
        self._taken = 0
        self._last_taken: tuple[int, str] | None = None
        self._counts = np.zeros(self._buckets)
        self._sums = np.zeros(self._buckets)
        self._steps = np.zeros(self._buckets)
        self._lows = np.full(self._buckets, np.inf)
        self._highs = np.full(self._buckets, -np.inf)

    def follow(self, series: Series) -> None:
        """Take in the points that are new. Start again if a resume replaced the old ones."""
        if _point(series, self._taken - 1) != self._last_taken:
            self._clear()
        if len(series.steps) == self._taken:
            return
        steps = np.array(series.steps[self._taken :], np.int64)
        values = np.array(series.values[self._taken :], np.float64)
        self._taken = len(series.steps)
        self._last_taken = _point(series, self._taken - 1)
        finite = np.abs(values) < LARGEST
        if self.first_undefined is None and not finite.all():
            self.first_undefined = int(steps[~finite][0])
        steps, values = steps[finite], values[finite]
        buckets = np.minimum(steps // self._width, self._buckets - 1)
        self._counts += np.bincount(buckets, minlength=self._buckets)
        self._sums += np.bincount(buckets, values, self._buckets)
        np.maximum.at(self._steps, buckets, steps.astype(np.float64))
        np.minimum.at(self._lows, buckets, values)
        np.maximum.at(self._highs, buckets, values)

    def means(self) -> tuple[Floats, Floats]:
        used = self._counts > 0
        return self._steps[used], self._sums[used] / self._counts[used]

    def smoothed(self, share: float) -> tuple[Floats, Floats]:
        """A trailing mean over a share of the run, so that what has been drawn stays put."""
        steps = max(LEAST_SMOOTHING_STEPS, share * self._last_step)
        window = np.ones(math.ceil(steps / self._width))
        used = self._counts > 0
        sums, counts = (
            np.convolve(column, window)[: self._buckets][used]
            for column in (self._sums, self._counts)
        )
        return self._steps[used], sums / counts

    def extremes(self) -> tuple[Floats, Floats]:
        """Each bucket's least and greatest value, so that no spike is lost."""
        used = self._counts > 0
        values = np.column_stack([self._lows[used], self._highs[used]]).ravel()
        return np.repeat(self._steps[used], 2), values


def _point(series: Series, position: int) -> tuple[int, str] | None:
    if not 0 <= position < len(series.steps):
        return None
    return series.steps[position], series.values[position].hex()  # as text, NaN equals itself
