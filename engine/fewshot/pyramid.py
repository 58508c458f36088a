"""Features for new classes from several depths of a net, centred on those of its training images.

The last block is shaped by the training classes most. Earlier ones keep what it throws away. With
a single example of a class, it also helps to know which training classes that looks like.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.fewshot.backbones import Backbone
from dialtui.engine.fewshot.protonet import NearestPrototype
from dialtui.engine.fewshot.views import fixed_views
from dialtui.spec.methods import BACKBONES
from dialtui.spec.schema import RunSpec

_WEIGHTS = (0.7, 0.8, 1)  # of the stages
_ENOUGH_CLASSES = 64  # likeness to fewer says less, and counts for less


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
    class_axes: Tensor  # distances along them are those between cosines to all training classes
    say: Tensor  # their weight

    def __init__(self, spec: RunSpec, widths: list[int], classes: int) -> None:
        super().__init__()
        settings, self._is_built_in = spec.method, spec.method.backbone in BACKBONES
        widths = widths if settings.pyramid else widths[-1:]
        self._mirrors, self._likeness = bool(spec.views.flip), settings.likeness
        self._shift = settings.test_shift * settings.reads("test_shift")
        self._stages = [
            Stage(width, weight, whitens=weight < 1)
            for width, weight in zip(widths, _WEIGHTS[-len(widths) :], strict=True)
        ]
        self.stages = nn.ModuleList(self._stages)
        self.register_buffer("class_axes", torch.zeros(min(classes, widths[-1]), widths[-1]))
        self.register_buffer("say", torch.zeros(()))

    @torch.no_grad()
    def fit(self, net: Backbone, batches: Iterable[Tensor], class_weights: Tensor) -> None:
        net.eval()
        units = [self._units(net, images) for images in batches]
        net.train()
        for stage, parts in zip(self._stages, zip(*units, strict=True), strict=True):
            stage.fit(torch.cat(parts))
        self.class_axes.copy_(torch.linalg.qr(F.normalize(class_weights), "r").R)
        self.say.fill_(self._likeness * min(1, len(class_weights) / _ENOUGH_CLASSES) ** 0.5)

    def forward(self, net: Backbone, images: Tensor) -> Tensor:
        units = zip(self._stages, self._units(net, images), strict=True)
        parts = [stage(part) for stage, part in units]
        return torch.cat([*parts, self.say * F.normalize(parts[-1] @ self.class_axes.T)], 1)

    def _units(self, net: Backbone, images: Tensor) -> list[Tensor]:
        views = fixed_views(images, self._mirrors, self._shift)
        stages = zip(*(net.stages(view)[-len(self._stages) :] for view in views), strict=True)
        sums = (torch.stack(stage).sum(0) for stage in stages)
        # A root keeps a few strong responses from deciding every distance.
        return [F.normalize(x.relu().sqrt() if self._is_built_in else x) for x in sums]


@dataclass(frozen=True)
class PyramidPrototypes(NearestPrototype):
    pyramid: Callable[[nn.Module, Tensor], Tensor]

    def embed(self, images: Tensor) -> Tensor:
        return self.pyramid(self.net, images)
