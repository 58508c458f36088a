"""Names for new images, from a few labelled examples of which some may be wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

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
    features = extractor.features(support.images + queries, progress, typical=support.images)
    known, asked = np.split(features, [len(support.images)])
    model = LabelModel(known, support.labels, extractor.skill)
    labels, chances = model.classify(asked)
    names = [support.classes[label] for label in labels]
    rows = list(zip(paths_of(queries), names, chances.round(4).tolist(), strict=True))
    return Predictions(rows, list(_doubts(model, support)))


def _doubts(model: LabelModel, support: Collection) -> Iterator[str]:
    odds = model.log_odds()
    if doubted := [support.paths[row] for row in np.argsort(-odds) if odds[row] > 0]:
        yield (
            f"Of the examples, {counted(len(doubted), 'image')} counted for little, as probably "
            f"mislabelled: {some_of(doubted)}. `dialtui audit --data` ranks them all."
        )
