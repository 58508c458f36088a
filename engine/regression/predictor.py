"""A trained Neural Process as evaluation and `predict` use it. It never sees a target's value."""

from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np
import torch
from torch import Tensor

from dialtui.engine.hardware import Hardware
from dialtui.engine.regression.process import Gaussians, Points, Process
from dialtui.spec.regression import Model
from dialtui.streams import stream


def build_process(settings: Model) -> Process:
    name = settings.name
    return resolve_name(f"dialtui.engine.regression.models.{name}:{name.capitalize()}")(settings)


@dataclass(frozen=True)
class Predictor:
    process: Process
    hardware: Hardware

    @torch.no_grad()
    def __call__(self, context: Points, x: Tensor, position: int = 0) -> Gaussians:
        """`position` picks the latent samples, so a prediction can be made again."""
        shape = (self.process.samples, len(x), self.process.latent)
        normal = stream(0, "latent samples", position).standard_normal(shape, np.float32)
        with self.hardware.autocast():
            return self.process(context, x, torch.from_numpy(normal).to(x.device))
