"""First-order MAML (Finn et al., 2017): adapt by a few SGD steps on the support set.

A group's tasks run side by side, each with its own weights, as grouped convolutions.
"""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.func import functional_call

from dialtui.engine.fewshot.backbones import Backbone, Net
from dialtui.engine.fewshot.learner import Learner, Predictor, Solved, embed_jointly
from dialtui.engine.fewshot.tasks import Tasks, query_losses
from dialtui.engine.hardware import Hardware
from dialtui.spec.schema import RunSpec


class SupportNorm(nn.Module):
    """BatchNorm with the statistics of the batch's first images, so that queries never meet."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(channels))
        self.bias = nn.Parameter(torch.zeros(channels))
        self.support: int | None = None  # None: the whole batch

    def forward(self, x: Tensor) -> Tensor:
        if self.support is None:
            return F.batch_norm(x, None, None, self.weight, self.bias, training=True)
        support = x[: self.support].float()
        mean = support.mean((0, 2, 3), keepdim=True)
        variance = (support - mean).square().mean((0, 2, 3), keepdim=True)
        scale = self.weight[:, None, None] * torch.rsqrt(variance + 1e-5)
        shift = self.bias[:, None, None] - mean * scale
        return torch.addcmul(shift.to(x.dtype), x, scale.to(x.dtype))


class Classifier(Net):
    def __init__(self, spec: RunSpec, hardware: Hardware) -> None:
        super().__init__()
        self.backbone = Backbone(spec, hardware, SupportNorm)
        self.width = self.backbone.width
        self.head = nn.Linear(self.width, spec.episode.ways)
        self._norms = [layer for layer in self.modules() if isinstance(layer, SupportNorm)]

    def forward(self, images: Tensor, support: int | None = None) -> Tensor:
        """[task, n, *image] to [task, n, way], with weights stacked for that many tasks."""
        tasks = len(images)
        self._normalise_by(support)
        features = self.backbone(images.permute(1, 2, 3, 0, 4).flatten(3))
        self._normalise_by(None)
        return torch.baddbmm(
            self.head.bias.view(tasks, 1, -1),
            features.unflatten(1, (tasks, -1)).transpose(0, 1),
            self.head.weight.unflatten(0, (tasks, -1)).mT,
        )

    def _normalise_by(self, support: int | None) -> None:
        for norm in self._norms:
            norm.support = support


def solve(net: nn.Module, tasks: Tasks, steps: int, lr: float) -> Tensor:
    """The adapted nets' logits, whose gradient goes to the initial weights as it is."""
    count, ways, shots = tasks.support.shape[:3]
    support = tasks.support.flatten(1, 2)
    initial = {name: torch.cat([weight] * count) for name, weight in net.named_parameters()}
    adapted = {name: weight.detach().clone().requires_grad_() for name, weight in initial.items()}
    for _ in range(steps):
        with torch.enable_grad():
            loss = query_losses(functional_call(net, adapted, support)).mean(1).sum()
        gradients = torch.autograd.grad(loss, list(adapted.values()))
        with torch.no_grad():
            torch._foreach_add_(list(adapted.values()), gradients, alpha=-lr)
    weights = {name: start + (adapted[name] - start).detach() for name, start in initial.items()}
    images = torch.cat([support, tasks.queries], 1)
    return functional_call(net, weights, (images, ways * shots))[:, ways * shots :]


class Fomaml(Learner):
    def build(self) -> Net:
        return Classifier(self.spec, self.hardware)

    def __call__(self, net: nn.Module, *groups: Tasks) -> Solved:
        method = self.spec.method
        logits = [solve(net, group, method.inner_steps, method.inner_lr) for group in groups]
        return Solved(logits, lambda: embed_jointly(net.get_submodule("backbone"), groups))

    def predictor(self, net: nn.Module) -> Predictor:
        return Adapting(net, self.spec.method.test_inner_steps, self.spec.method.inner_lr)


@dataclass(frozen=True)
class Adapting(Predictor):
    net: nn.Module
    steps: int
    lr: float

    @torch.no_grad()
    def features(self, images: Tensor) -> Tensor:
        return self.net.get_submodule("backbone")(images)

    def encode(self, images: Tensor) -> Tensor:
        return images

    @torch.no_grad()
    def __call__(self, support: Tensor, queries: Tensor) -> Tensor:
        return solve(self.net, Tasks(support, queries), self.steps, self.lr)
