"""The critic that estimates the Wasserstein-1 distance (Shen et al., 2018; Eq. 8 of DIAL)."""

import torch
from torch import Tensor, nn

from dialtui.engine.adam import Adam


class Critic(nn.Module):
    def __init__(self, width: int, lr: float, penalty: float) -> None:
        super().__init__()
        self.hidden = nn.Linear(width, 100)
        self.output = nn.Linear(100, 1, bias=False)  # a bias would cancel in the estimate
        self.optimiser = Adam(self.parameters())
        self._lr, self._penalty = lr, penalty

    def forward(self, features: Tensor) -> Tensor:
        return self.output(self.hidden(features).relu())

    def estimate(self, primary: Tensor, auxiliary: Tensor) -> Tensor:
        """Eq. 8."""
        return self(primary).mean() - self(auxiliary).mean()

    def slope(self, points: Tensor) -> Tensor:
        """The norm of the critic's gradient at each point, written out for one hidden layer."""
        active = self.hidden(points) > 0
        return ((active * self.output.weight) @ self.hidden.weight).norm(dim=1)

    def update(self, primary: Tensor, auxiliary: Tensor, chances: Tensor) -> Tensor:
        """Raise the estimate, a step for each row of chances [step, 2, n]. Returns the slope.

        Each of the n points of the larger set is blended with a random one of the smaller.
        """
        primary, auxiliary = primary.detach(), auxiliary.detach()
        smaller, larger = sorted((primary, auxiliary), key=len)
        for partner, blend in chances:
            partners = (partner * len(smaller)).long().clamp_(max=len(smaller) - 1)
            slope = self.slope(torch.lerp(larger, smaller[partners], blend[:, None]))
            # One-sided: a penalty on small slopes too can hold the critic at the wrong sign.
            excess = (slope - 1).relu().square().mean()
            loss = self._penalty * excess - self.estimate(primary, auxiliary)
            self.optimiser.descend(loss, self._lr)
        return slope.mean()
