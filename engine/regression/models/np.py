"""The latent Neural Process (Garnelo et al., 2018), at the poster's sizes.

The mean of the context's embeddings gives a Gaussian over z, and each z decodes to a function.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.regression.layers import LEAST_STD, Decoder, Embedding
from dialtui.engine.regression.process import (
    Gaussians,
    Points,
    Process,
    joined,
    negative_log_likelihood,
)
from dialtui.spec.regression import Model


class Np(Process):
    def __init__(self, settings: Model) -> None:
        super().__init__(settings)
        width, self._kl_weight = settings.width, settings.kl_weight
        self.samples, self.latent = settings.samples, settings.latent
        self.embed_x, self.embed_y = Embedding(1, width), Embedding(1, width)
        self.pair = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(True))
        self.to_latent = nn.Sequential(
            nn.Linear(width, width + width // 4),
            nn.ReLU(True),
            nn.Linear(width + width // 4, 2 * self.latent),
        )
        self.decoder = Decoder(width, self.latent, 2 * width, settings.depth)

    def forward(self, context: Points, x: Tensor, normal: Tensor) -> Gaussians:
        places = self.embed_x(context.x)
        pairs = self._pairs(places, context)
        mean, std = self._belief(pairs, context)
        asked = self.targets(self.embed_x(x), places, pairs, context)
        return self.decoder(asked, mean + std * normal)

    def losses(self, context: Points, targets: Points, normal: Tensor) -> dict[str, Tensor]:
        """The evidence lower bound: z is drawn given all points, and held near the context's."""
        both, sizes = joined(context, targets), (context.x.shape[1], targets.x.shape[1])
        places = self.embed_x(both.x)
        pairs = self._pairs(places, both)
        (known, asked), known_pairs = places.split(sizes, 1), pairs[:, : sizes[0]]
        mean, std = self._belief(pairs, both)
        prior_mean, prior_std = self._belief(known_pairs, context)
        predicted = self.decoder(
            self.targets(asked, known, known_pairs, context), mean + std * normal
        )
        nll = negative_log_likelihood(predicted, targets)
        ratio, shift = std / prior_std, (mean - prior_mean) / prior_std
        kl = ((ratio.square() + shift.square() - 1) / 2 - ratio.log()).sum(-1)
        return {"total": nll + self._kl_weight * kl, "nll": nll, "kl": kl}

    def targets(self, asked: Tensor, places: Tensor, pairs: Tensor, context: Points) -> Tensor:
        """What the decoder knows of each target beside z: here, only its place."""
        return asked

    def _pairs(self, places: Tensor, points: Points) -> Tensor:
        return self.pair(torch.cat([places, self.embed_y(points.y)], -1))

    def _belief(self, pairs: Tensor, points: Points) -> tuple[Tensor, Tensor]:
        mean, spread = self.to_latent(points.mean(pairs)).float().chunk(2, -1)
        return mean, LEAST_STD + F.softplus(spread)
