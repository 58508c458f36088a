"""Features for new classes from several depths of a net, centred on those of its training images.

The last block is shaped by the training classes most. Earlier ones keep what it throws away.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.fewshot.backbones import Backbone
from dialtui.engine.fewshot.protonet import NearestPrototype

_WEIGHTS = (0.5, 0.6, 1)  # of the stages


class Stage(nn.Module):
    mean: Tensor
    whitening: Tensor | None

    def __init__(self, width: int, weight: float, whitens: bool) -> None:
        super().__init__()
        self._weight = weight
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("whitening", torch.eye(width) if whitens else None)

    def fit(self, units: Tensor) -> None:
        self.mean.copy_(units.mean(0))
        if self.whitening is not None:
            centred = F.normalize(units - self.mean).nan_to_num()
            sizes, directions = torch.linalg.eigh(centred.T @ centred)
            # Only directions larger than the average are shrunk, so noise is not blown up.
            self.whitening.copy_(directions * (1 + sizes / (sizes.mean() + 1e-12)).rsqrt())

    def forward(self, units: Tensor) -> Tensor:
        centred = units - self.mean
        return self._weight * F.normalize(
            centred if self.whitening is None else centred @ self.whitening
        )


class Pyramid(nn.Module):
    def __init__(self, widths: list[int], takes_roots: bool, mirrors: bool) -> None:
        """Of a net's last stages, as many as there are widths."""
        super().__init__()
        self._takes_roots, self._mirrors = takes_roots, mirrors
        self._stages = [
            Stage(width, weight, whitens=weight < 1)
            for width, weight in zip(widths, _WEIGHTS[-len(widths) :], strict=True)
        ]
        self.stages = nn.ModuleList(self._stages)

    @torch.no_grad()
    def fit(self, net: Backbone, batches: Iterable[Tensor]) -> None:
        net.eval()
        units = [self._units(net, images) for images in batches]
        net.train()
        for stage, parts in zip(self._stages, zip(*units, strict=True), strict=True):
            stage.fit(torch.cat(parts))

    def forward(self, net: Backbone, images: Tensor) -> Tensor:
        units = zip(self._stages, self._units(net, images), strict=True)
        return torch.cat([stage(part) for stage, part in units], 1)

    def _units(self, net: Backbone, images: Tensor) -> list[Tensor]:
        views = [images, images.flip(2)] if self._mirrors else [images]
        stages = zip(*(net.stages(view)[-len(self._stages) :] for view in views), strict=True)
        # A root keeps a few strong responses from deciding every distance.
        tamed = (x.relu().sqrt() if self._takes_roots else x for x in map(torch.stack, stages))
        return [F.normalize(x.sum(0)) for x in tamed]


@dataclass(frozen=True)
class PyramidPrototypes(NearestPrototype):
    pyramid: Callable[[nn.Module, Tensor], Tensor]

    def embed(self, images: Tensor) -> Tensor:
        return self.pyramid(self.net, images)
