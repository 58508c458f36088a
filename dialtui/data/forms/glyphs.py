"""The embedded dataset: characters of the fonts that matplotlib ships, distorted."""

import importlib.util
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from dialtui.data.forms.base import ImageClass, Reader, Sample
from dialtui.streams import stream

# Every face has all of these, and no two differ only in size.
CHARACTERS = (
    "ABCDEFGHJKLMNOPQRSTUVWXYZabdefghijkmnqrty23456789"
    "ΓΔΘΛΞΠΣΦΨΩαβγδεζλμξπρστφψω"
    "БЖИЛЦЧШЪЫЭЮЯЂЉЊЋЏ"
    "&@#%?£¥§¶ßÆØÞð±÷€∞√∫≈≠≤∂"
)
FACES = [
    f"{family}{style}.ttf"
    for family, styles in {
        "DejaVuSans": ("", "-Bold", "-Oblique", "-BoldOblique"),
        "DejaVuSansMono": ("", "-Bold"),
        "DejaVuSerif": ("", "-Bold"),
    }.items()
    for style in styles
]
IMAGES_A_CLASS = 60
HELD_OUT = 22  # classes in each of val and test
_SIDE, _CANVAS = 28, 56


def fonts_folder() -> Path:
    # Importing matplotlib to ask would take longer than drawing the dataset.
    package = importlib.util.find_spec("matplotlib")
    assert package is not None and package.origin is not None
    return Path(package.origin).parent / "mpl-data" / "fonts" / "ttf"


class Glyphs(Reader):
    title = "the fonts that matplotlib ships"

    @property
    def root(self) -> None:
        return None

    def watched(self) -> Iterable[Path]:
        return [Path(__file__), *(self.path / face for face in FACES)]

    def classes(self, scratch: Path) -> Iterator[ImageClass]:
        splits = ["test"] * HELD_OUT + ["val"] * HELD_OUT
        splits += ["train"] * (len(CHARACTERS) - len(splits))
        order = stream(0, "glyph splits").permutation(len(CHARACTERS))
        for character, place in zip(CHARACTERS, order, strict=True):
            name = unicodedata.name(character).lower().replace(" ", "-")
            samples = partial(self._samples, character, name)
            yield ImageClass(name, splits[place], IMAGES_A_CLASS, samples)

    def _samples(self, character: str, name: str) -> Iterator[Sample]:
        for number in range(IMAGES_A_CLASS):
            font = self.path / FACES[number % len(FACES)]
            yield Sample(f"{name}/{number:02}", partial(_draw, character, font, number))


def _draw(character: str, font: Path, number: int) -> Image.Image:
    random = stream(ord(character), "glyph", number)
    turn, shear = random.uniform(-0.3, 0.3), random.uniform(-0.2, 0.2)
    rotation = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    matrix = rotation @ np.array([[1, shear], [0, 1]]) * random.uniform(0.9, 1.3, 2)
    centre = np.full(2, _CANVAS / 2)
    shift = centre - matrix @ centre + random.uniform(-5, 5, 2)
    ink = _outline(character, font).transform(
        (_CANVAS, _CANVAS),
        Image.Transform.AFFINE,
        np.column_stack([matrix, shift]).ravel().tolist(),
        Image.Resampling.BILINEAR,
    )
    cover = np.asarray(ink.reduce(_CANVAS // _SIDE))[..., None] / 255
    paper, pen = random.uniform(150, 255, 3), random.uniform(0, 110, 3)
    pixels = paper + cover * (pen - paper) + random.normal(0, 8, (_SIDE, _SIDE, 1))
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


@lru_cache(maxsize=len(FACES))
def _outline(character: str, font: Path) -> Image.Image:
    """The character, centred, with its longer side three quarters of the canvas."""
    sheet = Image.new("L", (2 * _CANVAS, 2 * _CANVAS))
    face = ImageFont.truetype(font, _CANVAS, layout_engine=ImageFont.Layout.BASIC)
    ImageDraw.Draw(sheet).text((_CANVAS, _CANVAS), character, 255, face, anchor="mm")
    ink = sheet.crop(sheet.getbbox())
    side = max(ink.size) * 4 // 3
    square = Image.new("L", (side, side))
    square.paste(ink, ((side - ink.width) // 2, (side - ink.height) // 2))
    return square.resize((_CANVAS, _CANVAS), Image.Resampling.BILINEAR)
