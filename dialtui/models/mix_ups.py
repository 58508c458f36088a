"""How often each label is wrong, and which classes it is then given to."""

import numpy as np

from dialtui.data.images import Rows
from dialtui.models.clues import Table

# Priors, each with the number of images that it counts for.
_RATE, _RATE_IMAGES = 0.2, 4
_LABEL_IMAGES = 100  # that a label is wrong as often as any
_SCATTERED_IMAGES = 20  # that its wrong images have no class in particular
_NEARBY_IMAGES = 10  # that no class looks more like it than another
# Look-alike classes trade a few hard images without any label being wrong. So many, times the
# root of the label's size, are no sign of a mix-up.
_ALLOWANCE = 0.5
# The rest come from anywhere, or mostly from look-alikes, whichever fits the whole set better.
# With a share between the two, hard images would pass for wrong labels.
_NEARBY_PARTS = (0, 0.95)


class MixUps:
    def __init__(self, candidates: Rows, label_sizes: Table) -> None:
        """`candidates` are the given class, then others from the nearest on."""
        pairs = candidates[:, :1] * len(label_sizes) + candidates
        self._pairs = np.unique(pairs.ravel(), return_inverse=True)[1]
        sizes = label_sizes[candidates]
        self._fellows = sizes[:, :1] - 1
        anywhere = sizes / (len(candidates) - sizes[:, :1])
        closeness = np.zeros_like(sizes)
        closeness[:, 1:] = np.arange(1, sizes.shape[1]) ** -2.0
        closeness /= closeness[0].sum()
        nearby = (self._of_fellows(closeness) + _NEARBY_IMAGES * anywhere) / (
            self._fellows + _NEARBY_IMAGES
        )
        self._scatters = [(1 - part) * anywhere + part * nearby for part in _NEARBY_PARTS]

    def _of_fellows(self, table: Table) -> Table:
        """For each candidate, the sum over the other images with the same label."""
        sums = np.bincount(self._pairs, table.ravel()).astype(np.float32)[self._pairs]
        return np.maximum(sums.reshape(table.shape) - table, 0)

    def log_chances(self, chances: Table, rate: float | None) -> Table:
        """log P(true class | given label), from the other images with that label.

        A `rate` takes the place of each label's own.
        """
        counts = self._of_fellows(chances)
        wrong = np.maximum(self._fellows - counts[:, :1], 0)
        overall = ((1 - chances[:, 0]).sum() + _RATE * _RATE_IMAGES) / (len(wrong) + _RATE_IMAGES)
        share = (wrong + overall * _LABEL_IMAGES) / (self._fellows + _LABEL_IMAGES)
        if rate is not None:
            share[:] = rate
        marked = np.maximum(counts - _ALLOWANCE * np.sqrt(self._fellows), 0)
        scattered = np.maximum(wrong - marked[:, 1:].sum(1, keepdims=True), 0) + _SCATTERED_IMAGES
        tables = (marked + scattered * scatter for scatter in self._scatters)
        table = max(tables, key=lambda t: float((chances[:, 1:] * np.log(t[:, 1:])).sum()))
        table *= share / (wrong + _SCATTERED_IMAGES)
        table[:, :1] = 1 - share
        return np.log(table)
