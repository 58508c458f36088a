"""How far apart primary and auxiliary features lie, measured without the critic."""

from typing import Any

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from dialtui.engine.fewshot.learner import Predictor
from dialtui.engine.fewshot.pool import Pool
from dialtui.streams import stream

POINTS = 64


def exact_w1(first: Tensor, second: Tensor) -> float:
    """Between equally many points: the cheapest one-to-one matching, by Euclidean distance."""
    costs = torch.cdist(first, second).numpy()
    return float(costs[linear_sum_assignment(costs)].mean())


class Alignment:
    """Follows the same images through a run."""

    def __init__(self, primary: Pool, auxiliary: Pool, seed: int) -> None:
        random, points = stream(seed, "alignment"), min(POINTS, len(auxiliary), len(primary) // 2)
        self._images = torch.cat(
            [
                primary.take(random.choice(len(primary), 2 * points, replace=False)),
                auxiliary.take(random.choice(len(auxiliary), points, replace=False)),
            ]
        )
        self.feature_map: dict[str, Any] | None = None

    def measure(self, predictor: Predictor) -> dict[str, float]:
        """In many dimensions even two samples of one distribution are far apart: the floor."""
        features = predictor.features(self._images).cpu().double()
        if not features.isfinite().all():
            return {}
        primary, other_primary, auxiliary = features.chunk(3)
        plane = np.split(_plane(torch.cat([primary, auxiliary])).numpy().round(3), 2)
        self.feature_map = {"primary": plane[0].tolist(), "auxiliary": plane[1].tolist()}
        return {
            "w1/exact": exact_w1(primary, auxiliary),
            "w1/floor": exact_w1(primary, other_primary),
        }


def _plane(points: Tensor) -> Tensor:
    """The first two principal components, signed so that the map does not flip at random."""
    centred = points - points.mean(0)
    values, vectors = torch.linalg.eigh(centred @ centred.T)
    plane = (vectors * values.clamp(min=0).sqrt())[:, [-1, -2]]
    return plane * torch.where(plane.pow(3).sum(0) < 0, -1, 1)
