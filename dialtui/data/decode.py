"""Any image as a square of RGB bytes."""

from PIL import Image, ImageOps

from dialtui.data.forms.base import Sample


def open_image(sample: Sample) -> Image.Image:
    return Image.open(sample.content) if isinstance(sample.content, str) else sample.content()


def decode(sample: Sample, side: int) -> bytes:
    """Scale the shorter side to `side`, and keep the centre."""
    with open_image(sample) as opened:
        image = opened.convert("RGB")
    if image.size != (side, side):
        image = ImageOps.fit(image, (side, side), Image.Resampling.LANCZOS)
    return image.tobytes()
