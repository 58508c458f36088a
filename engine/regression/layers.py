"""The layers that the models share."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.regression.process import Gaussians, Points

LEAST_STD = 0.01
HEADS = 4


class Exact(nn.Linear):
    """In float32, for the first and last layers: bfloat16 has only 256 values between 1 and 2."""

    def forward(self, input: Tensor) -> Tensor:
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Embedding(nn.Module):
    """Numbers [task, point] to vectors [task, point, width]."""

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Exact(inputs, width), nn.ReLU(True), nn.Linear(width, width), nn.LayerNorm(width)
        )

    def forward(self, *numbers: Tensor) -> Tensor:
        return self.layers(torch.stack(numbers, -1))


class Residual(nn.Sequential):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__(nn.Linear(width, hidden), nn.ReLU(True), nn.Linear(hidden, width))

    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)


class Head(Exact):
    def __init__(self, width: int) -> None:
        super().__init__(width, 2)

    def gaussians(self, hidden: Tensor) -> Gaussians:
        mean, spread = self(hidden).unbind(-1)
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
    split = [part.unflatten(-1, (HEADS, -1)).transpose(1, 2) for part in (queries, keys, values)]
    mixed = F.scaled_dot_product_attention(*split, attn_mask=context.present[:, None, None])
    return mixed.transpose(1, 2).flatten(2)
