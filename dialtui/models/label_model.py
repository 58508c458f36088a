"""Which class each labelled image truly has, when some labels are wrong.

Three things are estimated in turn: what each class looks like, how far looks can be trusted, and
which classes each label is wrongly given to. No noise rate is supplied. The constants were chosen
on validation classes.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax

from dialtui.data.images import Rows
from dialtui.data.pack import Progress, no_progress
from dialtui.models.clues import Beliefs, Centres, Clue, Table, Votes
from dialtui.models.feature_cache import Features
from dialtui.models.mix_ups import MixUps
from dialtui.models.spaces import Space, blocks, largest

_ROUNDS = 12
# At first every label is half doubted, or heavy noise would pass for overlapping classes.
_WARY_ROUNDS, _WARY_RATE = 4, 0.5
_STEP = 0.7
_CANDIDATES = 24
_ADOPTED = 4  # a class of this size gives half a say to images that it takes from other labels
_MANY_IMAGES, _MANY_A_CLASS = 400, 4  # below which whitening and votes have too little to go on
_PLAIN_WEIGHT, _WHITE_WEIGHT = (30.0, 10.0), (80.0, 30.0)
_IMAGES_WEIGHED = 10_000


class LabelModel:
    def __init__(
        self, features: Features, labels: Rows, skill: float = 1, progress: Progress = no_progress
    ) -> None:
        """`labels` count from 0, and at least two are in use.

        `skill` is what to expect of the features where there are too few images to tell.
        """
        doing = "Weighing the labels"
        progress(doing, 0, _ROUNDS)
        sizes = np.bincount(labels).astype(np.float32)
        self._clues, points = _clues(features, len(sizes), skill)
        self._prior = np.array([clue.weight for clue in self._clues]).T
        self._weights = self._prior[0]
        self._candidates = _candidates(points, labels, len(sizes))
        mix_ups = MixUps(self._candidates, sizes)
        weighed = np.flatnonzero(sizes[labels] > 1)[:: len(labels) // _IMAGES_WEIGHED + 1]
        # A large class that took in other labels' images would drift to another cluster.
        say = _ADOPTED / (_ADOPTED + sizes[self._candidates])
        say[:, 0] = 1
        chances = np.zeros_like(say)
        chances[:, 0] = 1
        for number in range(_ROUNDS):
            beliefs = Beliefs(self._candidates, chances, len(sizes))
            self._members = replace(beliefs, chances=chances * say)
            fits = np.stack([clue.left_out(self._members) for clue in self._clues], -1)
            is_wary = number < _WARY_ROUNDS
            priors = mix_ups.log_chances(chances, _WARY_RATE if is_wary else None)
            if not is_wary:
                self._reweigh(fits[weighed], priors[weighed], beliefs.others[weighed])
            self._logits: Table = fits @ self._weights.astype(np.float32) + priors
            chances = chances + (_STEP if number else 1) * (softmax(self._logits, 1) - chances)
            progress(doing, number + 1, _ROUNDS)

    def log_odds(self) -> NDArray[np.float64]:
        """That each label is wrong. Chances would tie at 1."""
        return logsumexp(self._logits[:, 1:].astype(np.float64), 1) - self._logits[:, 0]

    def alternatives(self) -> Rows:
        """Each image's likeliest class other than the given one."""
        best = 1 + self._logits[:, 1:].argmax(1)
        return self._candidates[np.arange(len(best)), best]

    def classify(self, features: Features) -> tuple[Rows, NDArray[np.float64]]:
        """Each new image's class and its chance. Every class is as likely beforehand."""
        members = _with_every_class(self._members)
        for clue in self._clues:
            clue.left_out(members)
        labels, chances = np.empty(len(features), np.int64), np.empty(len(features))
        for part in blocks(len(features), members.classes):
            fits = np.stack([clue.of_new(features[part]) for clue in self._clues], -1)
            every = softmax(fits @ self._weights, 1)
            labels[part], chances[part] = every.argmax(1), every.max(1)
        return labels, chances

    def _reweigh(self, fits: Table, priors: Table, sizes: Table) -> None:
        """A Newton step on the chance of the given labels. This is what calibrates the model."""
        fits = (fits - fits[:, :1]).astype(np.float64)
        logits = fits @ self._weights
        blind, told = softmax(logits + np.log(sizes + 1), 1), softmax(logits + priors, 1)
        mean, deviation = self._prior
        slope = np.einsum("ic,ick->k", told - blind, fits) - (self._weights - mean) / deviation**2
        spread = (fits - blind[:, None] @ fits) * np.sqrt(blind)[..., None]
        spread = spread.reshape(-1, len(mean))
        step = np.linalg.solve(spread.T @ spread + np.diag(deviation**-2), slope)
        step /= max(1, np.abs(step / deviation).max())
        self._weights = np.maximum(self._weights + step, mean / 100)


def _clues(features: Features, classes: int, skill: float) -> tuple[list[Clue], Features]:
    is_large = len(features) >= max(_MANY_IMAGES, _MANY_A_CLASS * classes)
    space = Space(features, whiten=is_large)
    points = space(features)
    if is_large:
        return [Centres(space, points, _WHITE_WEIGHT), Votes(space, points)], points
    mean, deviation = _PLAIN_WEIGHT
    return [Centres(space, points, (skill * mean, skill * deviation))], points


def _candidates(points: Features, labels: Rows, classes: int) -> Rows:
    """The given class, then those with the nearest centres. Memory stays linear in the images."""
    sums = Beliefs(labels[:, None], np.ones((len(labels), 1)), classes).matrix.T @ points
    sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    found = []
    for part in blocks(len(points), classes):
        nearness = points[part] @ sums.T
        np.put_along_axis(nearness, labels[part, None], np.inf, 1)
        found.append(largest(nearness, min(classes, _CANDIDATES)))
    return np.concatenate(found)


def _with_every_class(beliefs: Beliefs) -> Beliefs:
    """A label keeps one image's worth of its examples, even where all are doubted."""
    labels, chances = beliefs.candidates[:, 0], beliefs.chances.copy()
    right = np.maximum(chances[:, 0], 1e-6)
    right = right / np.minimum(np.bincount(labels, right), 1)[labels]
    chances *= ((1 - right) / np.maximum(1 - chances[:, 0], 1e-6)).clip(0, 1)[:, None]
    chances[:, 0] = right
    return replace(beliefs, chances=chances)
