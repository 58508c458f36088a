"""A collection's labels, ranked by how likely they are to be wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from dialtui.data.images import Rows
from dialtui.data.pack import Progress, no_progress
from dialtui.models.collection import Collection
from dialtui.models.extractor import Extractor
from dialtui.models.label_model import LabelModel
from dialtui.phrases import counted

HEADER = ("path", "label", "suggested", "score")
_FEW_IMAGES = 5
_QUICK_IMAGES = 10_000


@dataclass(frozen=True, eq=False)
class Audit:
    collection: Collection
    model: str
    log_odds: NDArray[np.float64]  # that each image's label is wrong
    suggested: Rows  # its likeliest other class

    @classmethod
    def of(cls, collection: Collection, extractor: Extractor, progress: Progress) -> Self:
        rows, places = collection.distinct()
        features = extractor.features(collection.images[rows], progress)
        shown = progress if len(features) > _QUICK_IMAGES else no_progress
        model = LabelModel(features, collection.labels[rows], extractor.skill, shown)
        return cls(
            collection, extractor.name, model.log_odds()[places], model.alternatives()[places]
        )

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        return expit(self.log_odds)

    @cached_property
    def ranking(self) -> Rows:
        return np.argsort(-self.log_odds, kind="stable")

    @cached_property
    def estimate(self) -> int:
        """How many labels are wrong."""
        return round(self.scores.sum())

    def suggestion_for(self, row: int) -> str:
        return self.collection.classes[self.suggested[row]]

    def examples(self, label: int, count: int, beside: int) -> list[int]:
        """The label's most trusted images, other than one."""
        trusted = self.ranking[::-1]
        rows = trusted[self.collection.labels[trusted] == label]
        return rows[rows != beside][:count].tolist()

    def rows(self) -> list[tuple[str, str, str, float]]:
        data, scores = self.collection, self.scores.tolist()
        return [
            (data.paths[row], data.label_of(row), self.suggestion_for(row), scores[row])
            for row in self.ranking.tolist()
        ]

    @property
    def headline(self) -> str:
        images, classes = len(self.scores), len(self.collection.classes)
        return (
            f"About {self.estimate:,} of {counted(images, 'label')} in {counted(classes, 'class')} "
            f"look wrong ({self.estimate / images:.1%})."
        )

    def remarks(self) -> Iterator[str]:
        labels, truth = self.collection.labels, self.collection.truth
        if small := int((np.bincount(labels) < _FEW_IMAGES).sum()):
            yield (
                f"In {counted(small, 'class')} of fewer than {_FEW_IMAGES} images, there is little "
                "to compare with, so wrong labels are easily missed."
            )
        if truth is not None:
            is_wrong = truth != labels
            count = int(is_wrong.sum())
            yield (
                f"The run's noise changed {count:,} ({is_wrong.mean():.1%}). Average precision "
                f"{average_precision(is_wrong[self.ranking]):.3f}: of the top {count:,} suspects, "
                f"{is_wrong[self.ranking[:count]].mean():.1%} are among them. The suggestion is "
                f"right for {(self.suggested == truth)[is_wrong].mean():.1%} of the changed."
            )


def average_precision(hits: NDArray[np.bool_]) -> float:
    """`hits` is in the order of the ranking."""
    return float((np.cumsum(hits) / np.arange(1, len(hits) + 1))[hits].mean())
