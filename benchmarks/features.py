"""What the comparisons of audit and predict share: a split's features, and their arguments."""

import argparse
from typing import NamedTuple

import numpy as np

from dialtui.data.library import Library
from dialtui.models.extractor import Extractor
from dialtui.runs.folder import Run

MOST_A_CLASS = 200


class Labelled(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    classes: list[str]
    skill: float


def arguments(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--datasets", nargs="+", default=["cub", "cifar-fs"])
    parser.add_argument("--split", default="test", help="Choose constants on val.")
    parser.add_argument("--model", help="A run or timm:NAME.")
    return parser


def labelled_features(name: str, split: str, model: str | None) -> Labelled:
    """A pretrained model's features are cached."""
    extractor = Extractor.named(model)
    dataset = Library().dataset(name, extractor.side if isinstance(extractor.origin, Run) else None)
    part = dataset.split(
        [c._replace(size=min(c.size, MOST_A_CLASS)) for c in dataset.classes(split)]
    )
    return Labelled(extractor.features(part.images), part.labels, part.classes, extractor.skill)


def unit(features: np.ndarray) -> np.ndarray:
    return features / np.linalg.norm(features, axis=-1, keepdims=True)
