"""What every Neural Process is given, and gives."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from dialtui.spec.regression import Model


class Points(NamedTuple):
    x: Tensor  # [task, point]
    y: Tensor
    present: Tensor  # false where a short task is padded

    def mean(self, values: Tensor) -> Tensor:
        """Of [task, point, ...], over each task's own points."""
        weights = self.present / self.present.sum(1, keepdim=True)
        if values.ndim == 2:
            return (weights * values).sum(1)
        return (weights[:, None] @ values).squeeze(1)


class Gaussians(NamedTuple):
    """A prediction: for each target, an even mixture over the first axis."""

    mean: Tensor  # [sample, task, target]
    std: Tensor

    def log_density(self, y: Tensor) -> Tensor:
        return -((y - self.mean) / self.std).square() / 2 - self.std.log() - math.log(math.tau) / 2

    def moments(self) -> tuple[Tensor, Tensor]:
        """The mixture's mean and standard deviation."""
        variance = self.std.square().mean(0) + self.mean.var(0, correction=0)
        return self.mean.mean(0), variance.sqrt()


class Process(nn.Module, ABC):
    samples, latent = 1, 0  # the first and last sizes of `normal` in a prediction

    def __init__(self, settings: Model) -> None:
        super().__init__()

    @abstractmethod
    def forward(self, context: Points, x: Tensor, normal: Tensor) -> Gaussians:
        """Predict at x [task, target]. normal [sample, task, latent] is all its randomness."""

    def losses(self, context: Points, targets: Points, normal: Tensor) -> dict[str, Tensor]:
        """For each task: the "total" to descend, and any parts of it."""
        return {"total": negative_log_likelihood(self(context, targets.x, normal), targets)}


def negative_log_likelihood(predicted: Gaussians, targets: Points) -> Tensor:
    """[task], of the first sample."""
    return -targets.mean(predicted.log_density(targets.y)[0])
