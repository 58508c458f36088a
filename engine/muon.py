"""Muon (Jordan et al., 2024): hidden layers follow their momentum, made orthogonal.

torch.optim.Muon takes neither convolutions nor a rate that is a tensor.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from dialtui.engine.adam import Adam

_MOMENTUM = 0.95
_NARROWEST = 8  # a matrix with a shorter side is an input or output layer, and is left to Adam


class Muon(Adam):
    def _update(self, numbers: Sequence[int], gradients: list[Tensor], lr: Tensor | float) -> None:
        alike: dict[torch.Size, list[int]] = {}
        for number in numbers:
            shape = gradients[number].shape
            if len(shape) > 1 and min(shape[:2]) >= _NARROWEST:
                alike.setdefault(shape, []).append(number)
        hidden = {number for group in alike.values() for number in group}
        super()._update([number for number in numbers if number not in hidden], gradients, lr)
        for shape, group in alike.items():
            momenta = [getattr(self, f"mean{n}").lerp_(gradients[n], 1 - _MOMENTUM) for n in group]
            ahead = torch.stack([gradients[n] for n in group]).lerp(torch.stack(momenta), _MOMENTUM)
            # As large as AdamW's steps, so that one rate serves both.
            size = 0.2 * math.sqrt(max(shape[0], shape[1:].numel()))
            steps = orthogonalised(ahead.flatten(2)).view_as(ahead) * (size * lr)
            for number, step in zip(group, steps, strict=True):
                self._trained[number].mul_(1 - lr * self._weight_decay).sub_(step)


def orthogonalised(matrices: Tensor) -> Tensor:
    """[n, rows, columns] with singular values near 1, by five Newton-Schulz iterations."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalised(matrices.mT).mT
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x
