"""A timm model as the backbone of a run: fine-tuned, or frozen under one linear layer."""

import torch
from torch import Tensor, nn

from dialtui.engine.fewshot.backbones import Norm
from dialtui.engine.pretrained import Pretrained
from dialtui.spec.method_table import Method
from dialtui.spec.methods import TIMM


class FineTuned(nn.Module):
    capturable = False  # some of timm's models read values, or draw random numbers

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        self.model = model

    def train(self, mode: bool = True) -> "FineTuned":
        """Its norms keep their statistics, which a few small episodes would only spoil."""
        return super().train(False)

    def forward(self, pixels: Tensor) -> Tensor:
        return self.model(_as_images(pixels))


class Frozen(nn.Module):
    capturable = False

    def __init__(self, model: Pretrained) -> None:
        super().__init__()
        self._model = (model,)  # in a tuple, so neither the optimiser nor a checkpoint holds it
        self.change = nn.Linear(model.width, model.width, bias=False)
        nn.init.zeros_(self.change.weight)

    def forward(self, pixels: Tensor) -> Tensor:
        (model,) = self._model
        if model.mean.device != pixels.device:
            model.to(pixels.device)
        with torch.no_grad():
            features = model(_as_images(pixels))
        return features + self.change(features)


def pretrained(settings: Method, side: int, norm: Norm) -> tuple[nn.Module, int]:
    model = Pretrained(settings.backbone.removeprefix(TIMM), side)
    return (Frozen if settings.frozen else FineTuned)(model), model.width


def _as_images(pixels: Tensor) -> Tensor:
    return (pixels.permute(0, 2, 3, 1) + 1) * 127.5
