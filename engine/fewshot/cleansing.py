"""The small-loss rule (Eq. 3 of the DIAL paper)."""

import numpy as np
import torch
from torch import Tensor

from dialtui.engine.contract import Batch, Block, Draws
from dialtui.engine.fewshot.episodic import Episodic


def smallest(losses: Tensor, gamma: Tensor) -> Tensor:
    """The mask [task, query] that drops the floor(γn) highest of each task's n losses."""
    queries = losses.shape[-1]
    rank = losses.argsort(dim=-1, stable=True).argsort(dim=-1)
    return rank < queries - torch.floor(gamma * queries + 1e-9)


def cleansed_loss(losses: Tensor, kept: Tensor) -> Tensor:
    """Eq. 3, as a mean over tasks. Dropped queries still count in the denominator."""
    return (losses * kept).mean()


class Cleansing(Episodic):
    """An episodic method that drops queries, by a scheduled share γ or by a threshold."""

    def draw(self, block: Block) -> Draws:
        start, end, ramp = self.settings.gamma_start, self.settings.gamma, self.settings.gamma_ramp
        gamma = np.interp(block.progress, [0, ramp or 1], [start if ramp else end, end])
        return super().draw(block) | {"gamma": gamma}

    def keep(self, losses: Tensor, batch: Batch) -> Tensor:
        if self.settings.threshold is not None:
            return losses < self.settings.threshold
        return smallest(losses.detach(), batch["gamma"])
