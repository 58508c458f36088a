"""An image in character cells, each of which is twice as tall as it is wide."""

import numpy as np
from PIL import Image
from rich.color import Color
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

_RAMP = " .:-=+*#%@"


def in_colour(image: Image.Image, side: int) -> list[Strip]:
    """Two pixels to a cell."""
    pixels = np.asarray(_scaled(image, side, side)).tolist()
    return [
        Strip(Segment.simplify(map(_cell, upper, lower)), side)
        for upper, lower in zip(pixels[::2], pixels[1::2], strict=True)
    ]


def in_characters(image: Image.Image, side: int, style: Style) -> list[Strip]:
    """Ink is whatever differs from the image's usual brightness, so it suits either theme."""
    grey = np.asarray(_scaled(image, side, side // 2).convert("L"), float)
    ink = grey - grey.min() if np.median(grey) < 128 else grey.max() - grey
    levels = (ink / max(ink.max(), 1) * (len(_RAMP) - 1)).round().astype(int)
    return [Strip([Segment("".join(_RAMP[n] for n in row), style)], side) for row in levels]


def _scaled(image: Image.Image, width: int, height: int) -> Image.Image:
    return image.resize((width, height), Image.Resampling.BOX)


def _cell(upper: list[int], lower: list[int]) -> Segment:
    return Segment("▀", Style.from_color(Color.from_rgb(*upper), Color.from_rgb(*lower)))
