"""Features for new classes from several depths of a net, centred on those of its training images.

The last block is shaped by the training classes most. Earlier ones keep what it throws away.
"""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.fewshot.backbones import Backbone
from dialtui.engine.fewshot.protonet import NearestPrototype

_SMOOTHING = 0.05
_WEIGHTS = (0.5, 0.6)  # of the two earlier stages, against the last one's 1


class Moments(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, width: int, whitens: bool) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.zeros((width * whitens,) * 2))

    def track(self, units: Tensor) -> None:
        self.mean.lerp_(units.mean(0), _SMOOTHING)
        if len(self.spread):
            centred = F.normalize(units - self.mean)
            self.spread.lerp_(centred.T @ centred / len(units), _SMOOTHING)

    def standardiser(self) -> Callable[[Tensor], Tensor]:
        if not len(self.spread):
            return lambda units: units - self.mean
        sizes, directions = torch.linalg.eigh(self.spread.nan_to_num())
        # Only directions larger than the average are shrunk, so noise is not blown up.
        whiten = directions * (1 + sizes / (sizes.mean() + 1e-12)).rsqrt()
        return lambda units: (units - self.mean) @ whiten


class Pyramid(nn.ModuleList):
    def __init__(self, widths: list[int], takes_roots: bool) -> None:
        last = len(widths) - 1
        super().__init__(Moments(width, stage < last) for stage, width in enumerate(widths))
        self._takes_roots = takes_roots

    @torch.no_grad()
    def track(self, stages: list[Tensor]) -> None:
        for moments, features in zip(self._moments(), stages, strict=True):
            moments.track(self._units(features))

    def describer(self, every_stage: bool) -> Callable[[list[list[Tensor]]], Tensor]:
        """From the stages of each view of some images to [image, feature]."""
        standardisers = [moments.standardiser() for moments in self._moments()]
        weights = (*_WEIGHTS, 1)[-len(self) :]
        used = range(len(self))[0 if every_stage else -1 :]

        def describe(views: list[list[Tensor]]) -> Tensor:
            means = {n: torch.stack([self._units(view[n]) for view in views]).mean(0) for n in used}
            parts = [weights[n] * F.normalize(standardisers[n](mean)) for n, mean in means.items()]
            return torch.cat(parts, 1)

        return describe

    def _moments(self) -> list[Moments]:
        return [moments for moments in self if isinstance(moments, Moments)]

    def _units(self, features: Tensor) -> Tensor:
        """A root keeps a few strong responses from deciding every distance."""
        return F.normalize(features.relu().sqrt() if self._takes_roots else features)


@dataclass(frozen=True)
class PyramidPrototypes(NearestPrototype):
    net: Backbone
    describe: Callable[[list[list[Tensor]]], Tensor]
    mirrors: bool

    def embed(self, images: Tensor) -> Tensor:
        views = [images, images.flip(2)] if self.mirrors else [images]
        return self.describe([self.net.stages(view) for view in views])
