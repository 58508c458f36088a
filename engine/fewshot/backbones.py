"""Feature extractors."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.hardware import Hardware
from dialtui.spec.schema import RunSpec

Norm = Callable[[int], nn.Module]


class Conv(nn.Conv2d):
    """3x3. Given stacked weights, it runs that many nets side by side along the channels."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs, 3, padding=1, bias=False)  # the norm has the bias

    def forward(self, input: Tensor) -> Tensor:
        nets = input.shape[1] // self.in_channels
        return F.conv2d(input, self.weight, None, self.stride, self.padding, groups=nets)


def conv4(filters: int, norm: Norm) -> nn.Module:
    layers: list[nn.Module] = []
    for inputs in (3, filters, filters, filters):
        # Pooling before ReLU is the same function, with a quarter of the ReLU's work.
        layers += [Conv(inputs, filters), norm(filters), nn.MaxPool2d(2), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers)


class Net(nn.Module):
    """What a learner trains."""

    width: int  # of its features


class Backbone(Net):
    """Images [n, side, side, channel] in 0..255 to float32 features [n, width]."""

    def __init__(self, spec: RunSpec, hardware: Hardware, norm: Norm = nn.BatchNorm2d) -> None:
        super().__init__()
        assert spec.data.image_size is not None
        self.layers = conv4(spec.method.filters, norm)
        self.layers.to(memory_format=torch.channels_last)
        self.width = spec.method.filters * (spec.data.image_size // 16) ** 2
        self._hardware = hardware

    def forward(self, images: Tensor) -> Tensor:
        pixels = (images / 127.5 - 1).permute(0, 3, 1, 2)  # channels-last, with no copy
        with self._hardware.autocast():
            return self.layers(pixels).flatten(1).float()
