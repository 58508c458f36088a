"""A collection's images, to be looked at."""

from contextlib import suppress

import numpy as np
from PIL import Image

from dialtui.data.decode import decode
from dialtui.data.forms.base import Sample
from dialtui.models.collection import Collection


def picture(collection: Collection, row: int, side: int) -> Image.Image:
    """From the file where that may show more than the model saw."""
    images, file = collection.images, collection.files[row]
    if file and side > images.side:
        with suppress(Exception):  # it may have changed or gone
            return Image.frombytes("RGB", (side, side), decode(Sample("", str(file)), side))
    packed = Image.fromarray(images.pixels(np.array([row]))[0])
    return packed.resize((side, side), Image.Resampling.LANCZOS)
