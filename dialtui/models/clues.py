"""How well an image fits a class, given beliefs about the other images' true classes.

A labelled image is left out of its own evidence, or a wrong label would vouch for itself.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from dialtui.data.images import Rows
from dialtui.models.feature_cache import Features
from dialtui.models.spaces import Space, blocks, nearest_among, neighbours

Table = NDArray[np.floating]  # [image, candidate], or for new images [image, class]

NEIGHBOURS = 60
_STRAY_VOTES = 0.1  # the share of a class that may lie anywhere
_LIKENESS, _LIKENESS_IMAGES = 0.3, 50  # the cosine of two images of a class, until data says more
_ROWS_A_PRODUCT = 512


@dataclass(frozen=True)
class Beliefs:
    candidates: Rows  # [image, candidate]: classes, of which the first is the given one
    chances: Table  # that each is the true one
    classes: int

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """[image, class]"""
        images, width = self.candidates.shape
        entries = self.chances.ravel(), self.candidates.ravel(), np.arange(images + 1) * width
        return sparse.csr_array(entries, (images, self.classes), np.float32)

    @cached_property
    def sizes(self) -> Table:
        sizes = np.bincount(self.candidates.ravel(), self.chances.ravel(), self.classes)
        return sizes.astype(np.float32)

    @cached_property
    def others(self) -> Table:
        """The size of each candidate without the image."""
        return np.maximum(self.sizes[self.candidates] - self.chances, 0)


class Clue(Protocol):
    """Gives log likelihoods, up to a weight that is fitted."""

    weight: tuple[float, float]  # its prior mean and deviation

    def left_out(self, beliefs: Beliefs) -> Table:
        """For the labelled images."""

    def of_new(self, features: Features) -> Table:
        """Under the beliefs that `left_out` had last."""


class Centres:
    """Each class is a round Gaussian, whose centre is known as well as its size allows."""

    def __init__(self, space: Space, points: Features, weight: tuple[float, float]) -> None:
        self._space, self.points, self.weight = space, points, weight

    def left_out(self, beliefs: Beliefs) -> Table:
        own, others = beliefs.chances, beliefs.others
        self._sums, self._sizes = beliefs.matrix.T @ self.points, beliefs.sizes
        self._squares = np.square(self._sums).sum(1)
        products = np.empty_like(own)
        for start in range(0, len(own), _ROWS_A_PRODUCT):
            part = slice(start, start + _ROWS_A_PRODUCT)
            wanted, places = np.unique(beliefs.candidates[part], return_inverse=True)
            products[part] = np.take_along_axis(self.points[part] @ self._sums[wanted].T, places, 1)
        squares = self._squares[beliefs.candidates] - 2 * own * products + own**2
        products -= own
        say = own / (others + 1)
        alike = (say * products).sum() + _LIKENESS * _LIKENESS_IMAGES
        self._likeness = float(
            np.clip(alike / ((say * others).sum() + _LIKENESS_IMAGES), 0.01, 0.9)
        )
        return self._density(products, squares, others)

    def of_new(self, features: Features) -> Table:
        return self._density(self._space(features) @ self._sums.T, self._squares, self._sizes)

    def _density(self, products: Table, squares: Table, sizes: Table) -> Table:
        """From a point's product with a class's sum, that sum's square, and the class's size."""
        within = 1 - self._likeness
        shrink = 1 / (sizes + within / self._likeness)
        variance = within * (1 + shrink)
        distance = 1 - 2 * shrink * products + shrink**2 * squares
        return -(distance / variance + np.log(variance)) / 2


class Votes:
    """How much commoner a class is nearby than elsewhere. It suits classes of any shape."""

    weight = (0.5, 0.5)

    def __init__(self, space: Space, points: Features) -> None:
        self._space, self._points = space, points
        self._graph = self._ballots(neighbours(points, NEIGHBOURS))

    def left_out(self, beliefs: Beliefs) -> Table:
        self._beliefs = beliefs
        votes = np.empty_like(beliefs.chances)
        for part in blocks(len(votes), beliefs.classes):
            every = (self._graph[part] @ beliefs.matrix).toarray()
            votes[part] = np.take_along_axis(every, beliefs.candidates[part], 1)
        return self._density(votes, beliefs.others)

    def of_new(self, features: Features) -> Table:
        ballots = self._ballots(nearest_among(self._points, self._space(features), NEIGHBOURS))
        return self._density((ballots @ self._beliefs.matrix).toarray(), self._beliefs.sizes)

    def _ballots(self, nearest: Rows) -> sparse.csr_array:
        say = 1 / np.arange(2, NEIGHBOURS + 2)
        starts = np.arange(len(nearest) + 1) * NEIGHBOURS
        entries = np.tile(say / say.sum(), len(nearest)), nearest.ravel(), starts
        return sparse.csr_array(entries, (len(nearest), len(self._points)), np.float32)

    def _density(self, votes: Table, sizes: Table) -> Table:
        return np.log((len(self._points) * votes + _STRAY_VOTES * sizes + 1) / (sizes + 1))
