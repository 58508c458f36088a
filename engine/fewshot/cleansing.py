"""The small-loss rule (Eq. 3 of the DIAL paper)."""

import numpy as np
import torch
from torch import Tensor

from dialtui.engine.contract import Batch, Block, Draws
from dialtui.engine.fewshot.episodic import Episodic


def smallest(losses: Tensor, gamma: Tensor, among: Tensor | None = None) -> Tensor:
    """The mask [task, query] that drops the floor(γn) highest of each task's n candidates."""
    among = torch.ones_like(losses, dtype=torch.bool) if among is None else among
    candidates = among.sum(-1, keepdim=True).to(gamma.dtype)
    rank = losses.masked_fill(~among, torch.inf).argsort(dim=-1, stable=True).argsort(dim=-1)
    return rank < candidates - torch.floor(gamma * candidates + 1e-9)


def cleansed_loss(losses: Tensor, kept: Tensor) -> Tensor:
    """Eq. 3, as a mean over tasks. Dropped queries still count in the denominator."""
    return (losses * kept).mean()


class Cleansing(Episodic):
    """An episodic method that drops queries, by a scheduled share γ or by a threshold."""

    def draw(self, block: Block) -> Draws:
        start, end, ramp = self.settings.gamma_start, self.settings.gamma, self.settings.gamma_ramp
        gamma = np.interp(block.progress, [0, ramp or 1], [start if ramp else end, end])
        return super().draw(block) | {"gamma": gamma}

    def keep(self, losses: Tensor, batch: Batch, among: Tensor | None = None) -> Tensor:
        if self.settings.threshold is None:
            return smallest(losses.detach(), batch["gamma"], among)
        small = losses < self.settings.threshold
        return small if among is None else small & among

    def loss(self, losses: Tensor, kept: Tensor) -> Tensor:
        return cleansed_loss(losses, kept)

    def cleanse(self, kind: str, losses: Tensor, batch: Batch) -> Tensor:
        """As keep(), for a kind of task, unless method.cleanse spares that kind."""
        if self.spec.has_effect("method.cleanse") and self.settings.cleanse not in (kind, "both"):
            return torch.ones_like(losses, dtype=torch.bool)
        return self.keep(losses, batch)
