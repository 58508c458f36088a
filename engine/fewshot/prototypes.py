"""From support features [task, way, shot, width] to prototypes [task, way, width].

The median and the similarity-weighted mean resist wrong support images (Liang et al., 2022).
"""

from collections.abc import Callable

import torch
from torch import Tensor

_MEDIAN_ROUNDS = 10
_TEMPERATURE = 0.25


def spatial_median(support: Tensor) -> Tensor:
    """The point with the least sum of distances, by Weiszfeld's iteration."""
    median = support.mean(2, keepdim=True)
    for _ in range(_MEDIAN_ROUNDS):
        weights = 1 / (support - median).norm(dim=-1, keepdim=True).clamp(min=1e-6)
        median = (weights * support).sum(2, keepdim=True) / weights.sum(2, keepdim=True)
    return median.squeeze(2)


def similarity_weighted(support: Tensor) -> Tensor:
    """An image counts for less, the further it lies from the others of its class."""
    apart = torch.cdist(support, support).square().mean(-1)
    typical = apart.mean(-1, keepdim=True).clamp(min=1e-12)  # so that the scale does not matter
    weights = torch.softmax(-apart / typical / _TEMPERATURE, -1)
    return (weights[..., None] * support).sum(2)


PROTOTYPES: dict[str, Callable[[Tensor], Tensor]] = {
    "mean": lambda support: support.mean(2),
    "median": spatial_median,
    "similarity": similarity_weighted,
}
