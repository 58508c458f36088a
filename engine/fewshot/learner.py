"""What episodic methods ask of a learner, and evaluation of a predictor."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from dialtui.engine.fewshot.backbones import Net
from dialtui.engine.fewshot.tasks import Tasks
from dialtui.engine.hardware import Hardware
from dialtui.spec.schema import RunSpec


class Predictor(ABC):
    """Changes no state, and scores each query as if it were the only one."""

    @abstractmethod
    def features(self, images: Tensor) -> Tensor:
        """[n, width], as the critic sees them."""

    def encode(self, images: Tensor) -> Tensor:
        """The work that can be done once an image, whatever episodes it appears in."""
        return self.features(images)

    @abstractmethod
    def __call__(self, support: Tensor, queries: Tensor) -> Tensor:
        """Encoded [task, way, shot, ...] and [task, query, ...] to scores [task, query, way]."""


class Solved(NamedTuple):
    logits: list[Tensor]  # for each group, [task, query, way]
    features: Callable[[], list[Tasks]]  # lazy, since FOMAML needs another pass for them


@dataclass(frozen=True)
class Learner(ABC):
    spec: RunSpec
    hardware: Hardware

    @abstractmethod
    def build(self) -> Net: ...

    @abstractmethod
    def __call__(self, net: nn.Module, *groups: Tasks) -> Solved:
        """Solve training tasks. The logits carry the gradient that the learner trains with."""

    @abstractmethod
    def predictor(self, net: nn.Module) -> Predictor: ...


def embed_jointly(backbone: nn.Module, groups: Sequence[Tasks]) -> list[Tasks]:
    """One pass for all. With a pass each, BatchNorm would hide the gap between the groups."""
    parts = [part for group in groups for part in group]
    flat = [part.flatten(0, -4) for part in parts]
    features = backbone(torch.cat(flat)).split([len(images) for images in flat])
    shaped = [f.unflatten(0, part.shape[:-3]) for f, part in zip(features, parts, strict=True)]
    return list(map(Tasks, shaped[0::2], shaped[1::2]))
