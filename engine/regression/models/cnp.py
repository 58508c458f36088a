"""The conditional Neural Process (Garnelo et al., 2018): the decoder reads the context's mean.

With model.rounds, each point is first shown the mean so far, and can say how it departs from it.
"""

from torch import Tensor, nn

from dialtui.engine.regression.layers import Decoder, Embedding, Rectified, Residual
from dialtui.engine.regression.process import Gaussians, Points, Process
from dialtui.spec.regression import Model


class Round(nn.Module):
    """Reads the points in the light of the summary, and adds what it finds to the summary."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_summary = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, width))
        self.from_point = nn.Linear(width, width, bias=False)
        self.read = nn.Sequential(nn.ReLU(inplace=True), Rectified(width, width))
        self.to_summary = nn.Sequential(nn.Linear(width, 2 * width), Residual(2 * width, 2 * width))

    def forward(self, points: Tensor, summary: Tensor, context: Points) -> Tensor:
        read = self.read(self.from_point(points) + self.from_summary(summary)[:, None])
        return summary + self.to_summary(context.mean(read))


class Cnp(Process):
    def __init__(self, settings: Model) -> None:
        super().__init__(settings)
        width = settings.width
        self.embed_point, self.embed_x = Embedding(2, width), Embedding(1, width)
        self.rounds = nn.ModuleList(Round(width) for _ in range(1 + settings.rounds))
        self.decoder = Decoder(width, 2 * width, 2 * width, settings.depth)

    def forward(self, context: Points, x: Tensor, normal: Tensor) -> Gaussians:
        points = self.embed_point(context.x, context.y)
        summary = x.new_zeros(len(x), 2 * points.shape[-1])
        for another in self.rounds:
            summary = another(points, summary, context)
        return self.decoder(self.embed_x(x), summary[None])
