"""Makes workbench.png: the real workbench, after it has trained the quickstart with two methods."""

import argparse
import asyncio
import os
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.style import Style
from textual.strip import Strip

from dialtui.data.forms.glyphs import fonts_folder
from dialtui.runs.placement import Placement
from dialtui.spec.preset_files import load_preset
from dialtui.ui.app import Workbench

COLUMNS, ROWS = 132, 44
WIDTH, HEIGHT = 9, 18  # of a cell, in pixels
SETTLING_SECONDS = 5
FONTS = {
    bold: ImageFont.truetype(fonts_folder() / f"DejaVuSansMono{'-Bold' * bold}.ttf", 15)
    for bold in (False, True)
}
# The column and row of each bit of a braille character.
DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


async def screen_after_training() -> list[Strip]:
    experiment = load_preset("quickstart").sweep("method.name", ["plain", "dial"])
    app = Workbench(experiment, Placement(), launch=True)
    async with app.run_test(size=(COLUMNS, ROWS)):
        watch = app.model.watch
        while app.model.launching.text or watch.active:
            await asyncio.sleep(1)
        if {status.state for status in watch.statuses} != {"done"}:
            raise SystemExit("The runs did not finish, so there is no picture.")
        watch.position = len(watch.entries) - 1
        await asyncio.sleep(SETTLING_SECONDS)
        return app.screen._compositor.render_strips()


def drawn(strips: list[Strip]) -> Image.Image:
    image = Image.new("RGB", (COLUMNS * WIDTH, ROWS * HEIGHT))
    pen = ImageDraw.Draw(image)
    for row, strip in enumerate(strips):
        cells = [(character, style) for text, style, _ in strip for character in text]
        for column, (character, style) in enumerate(cells):
            draw_cell(pen, column * WIDTH, row * HEIGHT, character, style or Style())
    return image.quantize(128, dither=Image.Dither.NONE)


def draw_cell(pen: ImageDraw.ImageDraw, x: int, y: int, character: str, style: Style) -> None:
    """As terminals do, with dots and blocks drawn to fit the cell instead of from the font."""
    ink, paper = (c.get_truecolor().hex if c else "black" for c in (style.color, style.bgcolor))
    if style.reverse:
        ink, paper = paper, ink
    right, bottom = x + WIDTH - 1, y + HEIGHT - 1
    pen.rectangle((x, y, right, bottom), paper)
    if "⠀" <= character <= "⣿":
        for bit, (across, down) in enumerate(DOTS):
            if ord(character) >> bit & 1:
                left, top = x + 1 + across * WIDTH // 2, y + 1 + down * HEIGHT // 4
                pen.rectangle((left, top, left + 2, top + 2), ink)
    elif "▁" <= character <= "█":
        eighths = ord(character) - ord("▁") + 1
        pen.rectangle((x, y + HEIGHT * (8 - eighths) // 8, right, bottom), ink)
    else:
        pen.text((x, y), character, ink, FONTS[bool(style.bold)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", help="keep the runs here, so that the next picture is quick")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DIALTUI_HOME"] = parser.parse_args().home or scratch
        picture = drawn(asyncio.run(screen_after_training()))
    picture.save(Path(__file__).with_name("workbench.png"), optimize=True)


if __name__ == "__main__":
    main()
