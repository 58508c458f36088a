"""The layers that the models share."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.regression.process import Gaussians, Points

LEAST_STD = 0.01
HEADS = 4
_STEEPNESS = 4


class Embedding(nn.Module):
    """Numbers [task, point] to vectors [task, point, width]."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.first = nn.Linear(inputs, width)
        self.rest = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        # Ramps of every steepness, centred all over the inputs' range. From torch's gentle default,
        # a net takes thousands of steps to learn any bend.
        with torch.no_grad():
            nn.init.normal_(self.first.weight, std=_STEEPNESS)
            centres = torch.empty(width, inputs).uniform_(-1, 1)
            self.first.bias.copy_(-(self.first.weight * centres).sum(1))

    def forward(self, *numbers: Tensor) -> Tensor:
        # bfloat16 has only 128 values between 1 and 2, so each number goes in as a sum of two.
        exact = torch.stack(numbers, -1).flatten(0, 1)
        coarse, weight = exact.bfloat16().float(), self.first.weight
        parts = torch.cat([coarse, exact - coarse, torch.ones_like(exact[..., :1])], -1)
        ramps = F.linear(parts, torch.cat([weight, weight, self.first.bias[:, None]], 1))
        return self.rest(ramps.tanh_()).unflatten(0, numbers[0].shape)


class Rectified(nn.Linear):
    """A linear layer, then ReLU."""

    def forward(self, input: Tensor) -> Tensor:
        # In place, which on more than two axes would make autograd copy the whole.
        return super().forward(input.flatten(0, -2)).relu_().unflatten(0, input.shape[:-1])


class Residual(nn.Sequential):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__(Rectified(width, hidden), nn.Linear(hidden, width))

    def forward(self, input: Tensor) -> Tensor:
        rows = input.flatten(0, -2)
        return super().forward(rows).add_(rows).view_as(input)


class Head(nn.Linear):
    def __init__(self, width: int) -> None:
        super().__init__(width, 2)

    def gaussians(self, hidden: Tensor) -> Gaussians:
        mean, spread = self(hidden).float().unbind(-1)
        return Gaussians(mean, LEAST_STD + F.softplus(spread))


class Decoder(nn.Module):
    def __init__(self, of_target: int, of_task: int, width: int, depth: int) -> None:
        super().__init__()
        # One layer on both inputs, in two parts, so that a task's part is computed once.
        self.from_target = nn.Linear(of_target, width)
        self.from_task = nn.Linear(of_task, width, bias=False)
        self.blocks = nn.Sequential(*(Residual(width, width) for _ in range(depth)))
        self.head = Head(width)

    def forward(self, targets: Tensor, tasks: Tensor) -> Gaussians:
        """targets [task, target, of_target], and tasks [sample, task, of_task]."""
        hidden = self.from_target(targets) + self.from_task(tasks)[:, :, None]
        return self.head.gaussians(self.blocks(hidden.relu_()))


def attend(queries: Tensor, keys: Tensor, values: Tensor, context: Points) -> Tensor:
    """Multi-head attention to the context's points."""
    q, k, v = (part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (queries, keys, values))
    if q.is_cpu:  # whose bfloat16 kernel takes five times as long
        q, k, v = q.float(), k.float(), v.float()
    with torch.autocast("cpu", enabled=False):
        mixed = F.scaled_dot_product_attention(q, k, v, context.present[:, None, None])
    return mixed.transpose(1, 2).flatten(2)
