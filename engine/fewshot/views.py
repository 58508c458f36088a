"""Augmented views: the host draws nine numbers a view, and the device makes all views at once."""

from collections.abc import Iterator

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from dialtui.spec.schema import Views


def draw_views(
    random: np.random.Generator, shape: tuple[int, ...], views: Views
) -> NDArray[np.float32]:
    """[*shape, 9]: an affine map, then factors of brightness, contrast and saturation."""
    area = random.uniform(views.crop, 1, shape)
    widest = np.minimum(np.log(4 / 3), -np.log(area))  # so that the crop fits in the image
    aspect = np.exp(random.uniform(-widest, widest))
    width, height = np.sqrt(area * aspect), np.sqrt(area / aspect)
    x, y = random.uniform(-1, 1, (2, *shape)) * (1 - np.stack([width, height]))
    width *= np.where(random.random(shape) < 0.5 * bool(views.flip), -1, 1)
    turn = np.radians(random.uniform(-views.rotation, views.rotation, shape))
    cos, sin = np.cos(turn), np.sin(turn)
    brightness, contrast, saturation = 1 + random.uniform(-views.jitter, views.jitter, (3, *shape))
    saturation[random.random(shape) < views.greyscale] = 0
    x, y = np.stack([x, y]) + 2 * random.uniform(-views.shift, views.shift, (2, *shape))
    affine = [width * cos, -height * sin, x, width * sin, height * cos, y]
    return np.stack([*affine, brightness, contrast, saturation], -1).astype(np.float32)


def make_views(images: Tensor, numbers: Tensor) -> Tensor:
    """images [..., side, side, 3] and numbers [..., 9] give views like the images, in 0..255."""
    shape = images.shape
    pixels = images.reshape(-1, *shape[-3:]).permute(0, 3, 1, 2).float()
    numbers = numbers.reshape(-1, 9)
    grid = F.affine_grid(numbers[:, :6].reshape(-1, 2, 3), list(pixels.shape), align_corners=False)
    pixels = F.grid_sample(pixels, grid, padding_mode="border", align_corners=False)
    brightness, contrast, saturation = numbers[:, 6:, None, None, None].unbind(1)
    pixels = (pixels * brightness).clamp_(0, 255)
    pixels = _grey(pixels).mean((2, 3), keepdim=True).lerp(pixels, contrast).clamp_(0, 255)
    pixels = _grey(pixels).lerp(pixels, saturation).clamp_(0, 255)
    return pixels.permute(0, 2, 3, 1).reshape(shape)


def fixed_views(images: Tensor, mirrors: bool, shift: float) -> Iterator[Tensor]:
    """[n, side, side, 3] and their mirrors: as they are, and moved each way along the diagonal."""
    side = images.shape[1]
    pixels = round(shift * side)
    for image in [images, images.flip(2)] if mirrors else [images]:
        yield image
        for move in (-pixels, pixels) if pixels else ():
            places = (torch.arange(side, device=images.device) + move).clamp(0, side - 1)
            yield image[:, places[:, None], places]


def _grey(pixels: Tensor) -> Tensor:
    red, green, blue = pixels.split(1, 1)
    return 0.299 * red + 0.587 * green + 0.114 * blue
