"""Names for new images, from a few labelled examples of which some may be wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dialtui.data.images import Images
from dialtui.data.pack import Progress
from dialtui.models.collection import Collection, paths_of
from dialtui.models.extractor import Extractor
from dialtui.models.label_model import LabelModel
from dialtui.phrases import counted, some_of

HEADER = ("path", "label", "confidence")


@dataclass(frozen=True)
class Predictions:
    rows: list[tuple[str, str, float]]
    notes: list[str]


def predict_classes(
    extractor: Extractor, support: Collection, queries: Images, progress: Progress
) -> Predictions:
    distinct, places = support.distinct()
    examples = support.images[distinct]
    features = extractor.features(examples + queries, progress, typical=examples)
    known, asked = np.split(features, [len(examples)])
    model = LabelModel(known, support.labels[distinct], extractor.skill)
    labels, chances = model.classify(asked)
    names = [support.classes[label] for label in labels]
    rows = list(zip(paths_of(queries), names, chances.round(4).tolist(), strict=True))
    return Predictions(rows, list(_doubts(model.log_odds()[places], support)))


def _doubts(odds: NDArray[np.float64], support: Collection) -> Iterator[str]:
    if doubted := [support.paths[row] for row in np.argsort(-odds) if odds[row] > 0]:
        yield (
            f"Of the examples, {counted(len(doubted), 'image')} counted for little, as probably "
            f"mislabelled: {some_of(doubted)}. `dialtui audit --data PATH` ranks them all."
        )
