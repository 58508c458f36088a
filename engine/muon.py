"""Muon (Jordan et al., 2024): hidden layers follow their momentum, made orthogonal.

torch.optim.Muon takes neither convolutions nor a rate that is a tensor.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from dialtui.engine.adam import Adam

_NARROWEST = 8  # a matrix with a shorter side is an input or output layer
_TURN = 1.25  # of a filter of norm 1, for each unit of Adam's rate


class Muon(Adam):
    """Whatever is no hidden layer's weight is left to Adam."""

    momentum = 0.95

    def _kept_for(self, parameter: Tensor) -> dict[str, Tensor]:
        kept = super()._kept_for(parameter)
        return {"mean": kept["mean"]} if self._is_hidden(parameter.shape) else kept

    def _is_hidden(self, shape: torch.Size) -> bool:
        return len(shape) > 1 and min(shape[:2]) >= _NARROWEST

    def _move(self, weight: Tensor, direction: Tensor, lr: Tensor | float) -> None:
        # As far as AdamW would, so that one rate serves both.
        size = 0.2 * math.sqrt(max(len(weight), weight[0].numel()))
        weight.mul_(1 - lr * self._weight_decay).sub_(direction * (size * lr))

    def _update(self, numbers: Sequence[int], gradients: list[Tensor], lr: Tensor | float) -> None:
        alike: dict[torch.Size, list[int]] = {}
        for number in numbers:
            if self._is_hidden(gradients[number].shape):
                alike.setdefault(gradients[number].shape, []).append(number)
        hidden = {number for group in alike.values() for number in group}
        super()._update([number for number in numbers if number not in hidden], gradients, lr)
        for group in alike.values():
            means = [
                getattr(self, f"mean{n}").lerp_(gradients[n], 1 - self.momentum) for n in group
            ]
            ahead = torch.stack([gradients[n] for n in group]).lerp(
                torch.stack(means), self.momentum
            )
            directions = orthogonalised(ahead.flatten(2)).reshape(ahead.shape)
            for number, direction in zip(group, directions, strict=True):
                self._move(self._trained[number], direction, lr)


class SphericalMuon(Muon):
    """For convolutions before a norm, whose size means nothing: they turn, and keep their size."""

    momentum = 0.9

    def _is_hidden(self, shape: torch.Size) -> bool:
        return len(shape) == 4

    def _move(self, weight: Tensor, direction: Tensor, lr: Tensor | float) -> None:
        size = weight.norm()
        weight.sub_(
            direction * (_TURN * lr * size / math.sqrt(min(len(weight), weight[0].numel())))
        )
        weight.mul_(size / weight.norm())


def orthogonalised(matrices: Tensor) -> Tensor:
    """[n, rows, columns] with singular values near 1, by five Newton-Schulz iterations."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        blend = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, blend, x, beta=3.4445)
    return x
