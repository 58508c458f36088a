"""A run's pictures with their captions. Slow, since it opens the data."""

from typing import NamedTuple

import numpy as np
from PIL import Image
from textual.content import Content

from dialtui.data.library import Library
from dialtui.data.noise.training_set import ABSENT, TrainingSet
from dialtui.phrases import counted
from dialtui.runs.folder import Run
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.words import MUTED, joined, plain


class Tile(NamedTuple):
    image: Image.Image
    caption: tuple[Content, ...]
    detail: Content


class Evidence(NamedTuple):
    summary: str  # or why there are no tiles
    tiles: tuple[Tile, ...] = ()
    columns: int | None = None  # where the rows mean something


def gather(run: Run, auxiliary: bool, library: Library) -> Evidence:
    try:
        return _auxiliary_task(run) if auxiliary else _suspects(run, library)
    except UNREADABLE as error:
        return Evidence(f"Cannot show the images: {reason(error)}")


def _suspects(run: Run, library: Library) -> Evidence:
    request, suspects = run.request(), run.snapshot().get("suspects")
    if not suspects:
        return Evidence("This run has dropped no image so far. Some methods never do.")
    inputs = library.inputs(request.spec)
    request.check_inputs({"train": inputs.fingerprints["train"]})
    train, rows = inputs.train, np.array([suspect["row"] for suspect in suspects])
    injected = inputs.noisy_labels > 0
    tiles = []
    for suspect, pixels, name in zip(
        suspects, train.images.pixels(rows), train.images[rows].names(), strict=True
    ):
        given = plain(train.classes[train.given[suspect["row"]]], "bold")
        verdict, truth = _verdict(train, suspect["row"]) if injected else (Content(), Content())
        often = f"{suspect['dropped']:,}/{suspect['seen']:,}"
        tally = plain(f"dropped {often}, mean loss {suspect['loss']:.3g}")
        detail = joined([plain("labelled ") + given, verdict + truth, tally, plain(name, MUTED)])
        caption = (given, plain(f"{often} ", MUTED) + verdict)
        tiles.append(Tile(Image.fromarray(pixels), caption, detail))
    summary = f"The {counted(len(rows), 'image')} dropped most"
    if injected:
        wrong = (train.given[rows] != train.truth[rows]).mean()
        chance = request.noisy_labels / request.training_images
        summary += f": {wrong:.0%} are mislabelled, against {chance:.0%} of all"
    return Evidence(summary, tuple(tiles))


def _verdict(train: TrainingSet, row: int) -> tuple[Content, Content]:
    """In a word, and then what the image truly is."""
    truth = train.truth[row]
    if truth == train.given[row]:
        return plain("✓ right", "$success"), Content()
    return plain("✗ wrong", "$error"), plain(
        ": an outlier" if truth == ABSENT else f": it is {train.classes[truth]}"
    )


def _auxiliary_task(run: Run) -> Evidence:
    spec, path = run.request().spec, run.path / "auxiliary_task.png"
    if not spec.method.uses_auxiliary:
        return Evidence("This method uses no auxiliary data.")
    if not path.exists():
        return Evidence("The picture is made when the run starts.")
    with Image.open(path) as stored:
        sheet = stored.convert("RGB")
    columns = 1 + spec.views.count
    side, tiles = sheet.width // columns, []
    for position in range(sheet.height // side * columns):
        way, view = divmod(position, columns)
        image = sheet.crop((view * side, way * side, (view + 1) * side, (way + 1) * side))
        caption = plain(f"view {view}", MUTED) if view else plain(f"image {way + 1}", "bold")
        role = "A query: an augmented view of" if view else "The support of its own class:"
        tiles.append(Tile(image, (caption,), plain(f"{role} unlabelled image {way + 1}")))
    summary = "An auxiliary task: each image is a class, and its views are the queries"
    return Evidence(summary, tuple(tiles), columns)
