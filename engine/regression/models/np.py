"""The latent Neural Process (Garnelo et al., 2018), at the poster's sizes.

The mean of the context's embeddings gives a Gaussian over z, and each z decodes to a function.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.regression.layers import LEAST_STD, Decoder, Embedding, Rectified
from dialtui.engine.regression.process import (
    Gaussians,
    Points,
    Process,
    negative_log_likelihood,
)
from dialtui.spec.regression import Model

_CONFIDENCE = 3  # z starts with little noise, which would otherwise drown the context


class Read(NamedTuple):
    places: Tensor  # [task, point, width], of x alone
    pairs: Tensor  # of x and y
    mean: Tensor  # [task, width], of the pairs


class Np(Process):
    def __init__(self, settings: Model) -> None:
        super().__init__(settings)
        width, self._kl_weight = settings.width, settings.kl_weight
        self.samples, self.latent = settings.samples, settings.latent
        self.embed_x, self.embed_y = Embedding(1, width), Embedding(1, width)
        self.pair = Rectified(2 * width, width)
        self.to_latent = nn.Sequential(
            Rectified(width, width + width // 4),
            nn.Linear(width + width // 4, 2 * self.latent),
        )
        self.decoder = Decoder(width, self.latent, 2 * width, settings.depth)

    def forward(self, context: Points, x: Tensor, normal: Tensor) -> Gaussians:
        known = self._read(context)
        mean, std = self._belief(known.mean)
        return self.decoder(self.targets(self.embed_x(x), known, context), mean + std * normal)

    def losses(self, context: Points, targets: Points, normal: Tensor) -> dict[str, Tensor]:
        """The evidence lower bound: z is drawn given all points, and held near the context's."""
        known, asked = self._read(context), self._read(targets)
        shown, hidden = (points.present.sum(1, keepdim=True) for points in (context, targets))
        prior_mean, prior_std = self._belief(known.mean)
        mean, std = self._belief((shown * known.mean + hidden * asked.mean) / (shown + hidden))
        predicted = self.decoder(self.targets(asked.places, known, context), mean + std * normal)
        nll = negative_log_likelihood(predicted, targets)
        ratio, shift = std / prior_std, (mean - prior_mean) / prior_std
        kl = ((ratio.square() + shift.square() - 1) / 2 - ratio.log()).sum(-1)
        return {"total": nll + self._kl_weight * kl, "nll": nll, "kl": kl}

    def targets(self, places: Tensor, known: Read, context: Points) -> Tensor:
        """What the decoder knows of each target beside z: here, only its place."""
        return places

    def _read(self, points: Points) -> Read:
        places = self.embed_x(points.x)
        pairs = self.pair(torch.cat([places, self.embed_y(points.y)], -1))
        return Read(places, pairs, points.mean(pairs))

    def _belief(self, summary: Tensor) -> tuple[Tensor, Tensor]:
        mean, spread = self.to_latent(summary).float().chunk(2, -1)
        return mean, LEAST_STD + F.softplus(spread - _CONFIDENCE)
