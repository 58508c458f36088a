"""Prototypical networks (Snell et al., 2017): a query goes to the nearest class mean."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from dialtui.engine.fewshot.backbones import Backbone, Net
from dialtui.engine.fewshot.learner import Learner, Predictor, Solved, embed_jointly
from dialtui.engine.fewshot.prototypes import PROTOTYPES
from dialtui.engine.fewshot.tasks import Tasks


def nearness(prototypes: Tensor, queries: Tensor) -> Tensor:
    """Minus the squared distance [task, query, way], up to a constant for each query."""
    return 2 * queries @ prototypes.mT - prototypes.square().sum(-1)[:, None]


class ProtoNet(Learner):
    def build(self) -> Net:
        return Backbone(self.spec, self.hardware)

    def __call__(self, net: nn.Module, *groups: Tasks) -> Solved:
        features = embed_jointly(net, groups)
        logits = [nearness(support.mean(2), queries) for support, queries in features]
        return Solved(logits, lambda: features)

    def predictor(self, net: nn.Module) -> Predictor:
        return NearestPrototype(net, PROTOTYPES[self.spec.eval.prototype])


@dataclass(frozen=True)
class NearestPrototype(Predictor):
    net: nn.Module
    prototypes: Callable[[Tensor], Tensor]

    @torch.no_grad()
    def features(self, images: Tensor) -> Tensor:
        self.net.eval()
        features = self.embed(images)
        self.net.train()
        return features

    def embed(self, images: Tensor) -> Tensor:
        return self.net(images)

    def __call__(self, support: Tensor, queries: Tensor) -> Tensor:
        return nearness(self.prototypes(support), queries)
