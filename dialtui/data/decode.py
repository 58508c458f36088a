"""Any image as a square of RGB bytes. Importing this sets Pillow's options for the process."""

import os
import stat
import warnings
from contextlib import suppress

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from dialtui.data.forms.base import Sample

MOST_PIXELS = 120_000_000
_DRAFT_MARGIN = 4  # a JPEG is decoded at no less than this many times the side that is kept

pillow_heif.register_heif_opener(thumbnails=False, decode_threads=1)
Image.MAX_IMAGE_PIXELS = MOST_PIXELS
warnings.simplefilter("error", Image.DecompressionBombWarning)


def open_image(sample: Sample) -> Image.Image:
    if not isinstance(sample.content, str):
        return sample.content()
    if stat.S_ISFIFO(os.stat(sample.content).st_mode):  # opening one would wait for ever
        raise UnidentifiedImageError
    return Image.open(sample.content)


def decode(sample: Sample, side: int) -> bytes:
    """Turn it upright, scale the shorter side to `side`, and keep the centre."""
    with open_image(sample) as opened:
        opened.draft(None, (_DRAFT_MARGIN * side,) * 2)
        opened.load()
        with suppress(Exception):  # damaged EXIF is no reason to lose the picture
            ImageOps.exif_transpose(opened, in_place=True)
        image = _rgb(opened)
    if image.size != (side, side):
        image = ImageOps.fit(image, (side, side), Image.Resampling.LANCZOS)
    return image.tobytes()


def reason(error: Exception, sample: Sample) -> str:
    if isinstance(error, Image.DecompressionBombError | Image.DecompressionBombWarning):
        return f"over the limit of {MOST_PIXELS:,} pixels"
    if isinstance(error, UnidentifiedImageError):
        return "not an image, or damaged"
    if isinstance(error, FileNotFoundError) and isinstance(sample.content, str):
        return "a broken link" if os.path.islink(sample.content) else "no such file"
    return getattr(error, "strerror", None) or str(error).strip() or type(error).__name__


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":
        image = _eight_bit(image)
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return image.convert("RGB")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Pillow would clip. Other modes than 16-bit state no range, so the values must tell."""
    values = np.nan_to_num(np.asarray(image, np.float32))
    ranges = (65535,) if image.mode.startswith("I;16") else (1, 255, 65535)
    brightest = float(values.max())
    white = next((top for top in ranges if brightest <= top), brightest)
    return Image.fromarray((values * (255 / white)).clip(0, 255).round().astype(np.uint8))
