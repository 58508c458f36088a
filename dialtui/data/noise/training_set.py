"""The training images with their labels, as they are at each step."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from dialtui.data.images import Images, Rows

ABSENT = -1  # the label of an image that is not in use


@dataclass(frozen=True, eq=False)
class TrainingSet:
    images: Images  # the training split, then any outliers
    classes: list[str]
    truth: Rows  # for the statistics alone; an outlier's is ABSENT
    given: Rows  # once all the noise has arrived
    onset: Rows  # the step from which an image has its given label instead of its true one

    def labels_at(self, step: int) -> Rows:
        return np.where(self.onset <= step, self.given, self.truth)

    def is_wrong(self, rows: Rows, step: int) -> NDArray[np.bool_]:
        return (self.onset[rows] <= step) & (self.given[rows] != self.truth[rows])

    def until(self, step: int) -> Self:
        """Without the noise that would arrive after a run's last step."""
        return replace(self, given=self.labels_at(step), onset=np.minimum(self.onset, step))

    @cached_property
    def class_sizes(self) -> Rows:
        return np.bincount(self.truth[self.truth != ABSENT], minlength=len(self.classes))

    @cached_property
    def wrong_by_class(self) -> Rows:
        """How many of each class's images are mislabelled or replaced in the end."""
        changed = (self.given != self.truth) & (self.truth != ABSENT)
        return np.bincount(self.truth[changed], minlength=len(self.classes))

    @cached_property
    def fewest_by_class(self) -> Rows:
        """The least number of images that carries each label, at any step."""
        late = np.flatnonzero(self.onset > 0)
        labels = np.concatenate([self.given[late], self.truth[late]])
        steps, changes = np.tile(self.onset[late], 2), np.repeat([1, -1], len(late))
        order = np.lexsort((-changes, steps, labels))  # at one step, arrivals come first
        labels, changes = labels[order], changes[order]
        running = np.cumsum(changes)
        running -= (running - changes)[np.searchsorted(labels, labels)]
        lowest = np.zeros(len(self.classes) + 1, np.int64)
        np.minimum.at(lowest, labels + 1, running)
        return (np.bincount(self.labels_at(0) + 1, minlength=len(lowest)) + lowest)[1:]

    @cached_property
    def fingerprint(self) -> str:
        parts = (self.images.fingerprint.encode(), self.given.tobytes(), self.onset.tobytes())
        return hashlib.sha256(b"".join(parts)).hexdigest()
