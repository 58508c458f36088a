"""The transformer Neural Process (Nguyen and Grover, 2022), in its diagonal form.

Every point is a token. All attend to the context alone, so no target hears of another.
"""

import torch
from torch import Tensor, nn

from dialtui.engine.regression.layers import Embedding, Head, Residual, attend
from dialtui.engine.regression.process import Gaussians, Points, Process
from dialtui.spec.regression import Model


class Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.feed = nn.LayerNorm(width), Residual(width, 2 * width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(self, tokens: Tensor, context: Points, first: int) -> Tensor:
        """The tokens from `first` on, having read the context's."""
        normal = self.norm(tokens)
        known = normal[:, : context.x.shape[1]].contiguous()
        found = attend(self.query(normal[:, first:]), self.key(known), self.value(known), context)
        return self.feed(tokens[:, first:] + self.out(found))


class Tnp(Process):
    def __init__(self, settings: Model) -> None:
        super().__init__(settings)
        width = settings.width
        self.embed_point, self.embed_x = Embedding(2, width), Embedding(1, width)
        self.layers = nn.ModuleList(Layer(width) for _ in range(settings.depth))
        self.head = Head(width)

    def forward(self, context: Points, x: Tensor, normal: Tensor) -> Gaussians:
        tokens = torch.cat([self.embed_point(context.x, context.y), self.embed_x(x)], 1)
        for layer in self.layers:
            is_last = layer is self.layers[-1]  # after which only the targets matter
            tokens = layer(tokens, context, context.x.shape[1] * is_last)
        return self.head.gaussians(tokens[None])
