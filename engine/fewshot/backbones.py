"""Feature extractors."""

from collections.abc import Callable
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.engine.fewshot.first_block import FirstBlock
from dialtui.engine.hardware import Hardware
from dialtui.engine.targets import load_target
from dialtui.spec.method_table import Method
from dialtui.spec.schema import RunSpec

Norm = Callable[[int], nn.Module]
_GRID = 2


class Conv(nn.Conv2d):
    """Given stacked weights, it runs that many nets side by side along the channels."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> None:
        # The norm that follows has the bias.
        super().__init__(inputs, outputs, kernel, stride, padding=kernel // 2, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        nets = input.shape[1] // self.in_channels
        if self.weight.shape[1:] == (3, 3, 3) and nets == 1 and _kernel_would_spin(input):
            return _as_matrix_product(input, self.weight)
        return F.conv2d(input, self.weight, None, self.stride, self.padding, groups=nets)


def _kernel_would_spin(images: Tensor) -> bool:
    """oneDNN's bfloat16 weight gradient for few channels has threads spin at every image.

    On a busy machine, that makes a whole step tens of times slower.
    """
    threaded = images.is_cpu and torch.get_num_threads() > 1
    return threaded and torch.is_grad_enabled() and torch.is_autocast_enabled("cpu")


def _as_matrix_product(images: Tensor, weight: Tensor) -> Tensor:
    """A 3x3 convolution of RGB images, channels-last."""
    rows = F.pad(images.bfloat16().permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).flatten(2)
    patches = rows.unfold(2, 9, 3).unfold(1, 3, 1).mT.flatten(3)  # [n, height, width, 27]
    return (patches @ weight.permute(2, 3, 1, 0).flatten(0, 2)).permute(0, 3, 1, 2)


def conv4(settings: Method, side: int, norm: Norm) -> tuple[nn.Module, int]:
    filters = settings.filters

    def layers(inputs: int) -> list[nn.Module]:
        # Pooling before ReLU is the same function, with a quarter of the ReLU's work.
        return [Conv(inputs, filters), norm(filters), nn.MaxPool2d(2), nn.ReLU(inplace=True)]

    blocks = [FirstBlock(*layers(3)), *(nn.Sequential(*layers(filters)) for _ in range(3))]
    return nn.Sequential(*blocks), filters * (side // 16) ** 2


class Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int, norm: Norm) -> None:
        super().__init__()
        self.path = nn.Sequential(Conv(inputs, outputs), norm(outputs))
        for _ in range(2):
            self.path.extend([nn.LeakyReLU(0.1, True), Conv(outputs, outputs), norm(outputs)])
        self.shortcut = nn.Sequential(Conv(inputs, outputs, kernel=1), norm(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return F.leaky_relu_(F.max_pool2d(self.path(x) + self.shortcut(x), 2), 0.1)


def resnet12(settings: Method, side: int, norm: Norm) -> tuple[nn.Module, int]:
    """With MetaOptNet's widths (64, 160, 320, 640), and without its DropBlock."""
    filters = settings.filters
    widths = (3, filters, filters * 5 // 2, filters * 5, filters * 10)
    blocks = [Residual(inputs, outputs, norm) for inputs, outputs in pairwise(widths)]
    return nn.Sequential(*blocks, nn.AdaptiveAvgPool2d(1)), widths[-1]


def resnet18(settings: Method, side: int, norm: Norm) -> tuple[nn.Module, int]:
    import torchvision  # slow to import, and only this backbone needs it

    net = torchvision.models.resnet18(norm_layer=norm)
    width, net.fc = net.fc.in_features, nn.Identity()
    for name, old in list(net.named_modules()):
        if isinstance(old, nn.Conv2d):
            new = Conv(old.in_channels, old.out_channels, old.kernel_size[0], old.stride[0])
            new.weight = old.weight
            net.set_submodule(name, new)
    return net, width


class Net(nn.Module):
    """What a learner trains."""

    width: int  # of its features


class Backbone(Net):
    """Images [n, side, side, channel] in 0..255 to float32 features [n, width]."""

    def __init__(self, spec: RunSpec, hardware: Hardware, norm: Norm = nn.BatchNorm2d) -> None:
        super().__init__()
        assert spec.data.image_size is not None
        build = load_target(spec.method.backbone_declaration.target)
        self.layers, self.width = build(spec.method, spec.data.image_size, norm)
        self.capturable = getattr(build, "capturable", True)
        self.layers.to(memory_format=torch.channels_last)
        self._hardware = hardware
        self._tapped = (1, 2) if build in (conv4, resnet12) else ()  # blocks, counted from 0

    @property
    def stage_widths(self) -> list[int]:
        first = (next(self.layers[block].parameters()) for block in self._tapped)
        return [*(_GRID**2 * len(filters) for filters in first), self.width]

    def forward(self, images: Tensor) -> Tensor:
        with self._hardware.autocast():
            return self.layers(_as_pixels(images)).flatten(1).float()

    def stages(self, images: Tensor) -> list[Tensor]:
        """The middle blocks' outputs on a coarse grid, where it has such, then the features."""
        if not self._tapped:
            return [self(images)]
        x, found = _as_pixels(images), []
        with self._hardware.autocast():
            for number, block in enumerate(self.layers):
                x = block(x)
                if number in self._tapped:
                    found.append(F.adaptive_avg_pool2d(x, _GRID))
        return [stage.flatten(1).float() for stage in (*found, x)]


def _as_pixels(images: Tensor) -> Tensor:
    return (images / 127.5 - 1).permute(0, 3, 1, 2)  # channels-last, with no copy
