"""The user's own noisy labels, by file name or index."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from dialtui.data.class_names import ClassFinder
from dialtui.data.dataset import Dataset
from dialtui.data.images import Rows, Split
from dialtui.data.tables import read_columns
from dialtui.errors import InputError
from dialtui.phrases import counted, nearest

_IMAGE = ("path", "filepath", "filename", "file", "imagepath", "image", "imageid", "id")
_LABEL = ("noisylabel", "noiselabel", "givenlabel", "label", "class", "classname")


def read_labels(path: Path, train: Split, dataset: Dataset) -> tuple[Rows, list[str]]:
    """A label for every training image, and notes on the lines that could not apply."""
    find_image, find_class = _image_finder(train, dataset), ClassFinder(train.classes)
    find_any_class = ClassFinder([entry.name for entry in dataset.pack.classes])
    given, held_out = train.labels.copy(), 0
    lines: dict[int, int] = {}
    for line, cells in read_columns(path, {"label": _LABEL}, {"path": _IMAGE, "index": ["index"]}):
        place, label = f"Line {line} of {path}", find_class(cells["label"])
        if cells.get("path"):
            row = find_image(cells["path"], place)
        else:
            row = _index(cells.get("index", ""), len(given), place)
        if label is None and find_any_class(cells["label"]) is None:
            raise InputError(
                f"{place} has the label {cells['label']}, which is no class of "
                f"{dataset.source.name}; did you mean {nearest(cells['label'], train.classes)}?"
            )
        if row is None or label is None:
            held_out += 1
        elif row in lines and given[row] != label:
            raise InputError(f"{place} gives another label than line {lines[row]}; keep one.")
        else:
            given[row], lines[row] = label, line
    if not lines:
        raise InputError(f"{path} labels no training image; list some below its header.")
    note = f"Left out {counted(held_out, 'line')} of {path} with an image or label not in training."
    return given, [note] if held_out else []


def _index(text: str, images: int, place: str) -> int:
    if not text:
        raise InputError(f"{place} names no image; give it a path or an index column.")
    if not (text.isdecimal() and len(text) < 12 and int(text) < images):
        raise InputError(f"{place} has the index {text}; count from 0 to {images - 1}.")
    return int(text)


def _image_finder(train: Split, dataset: Dataset) -> Callable[[str, str], int | None]:
    """Finds a training row by the end of its path, with or without the suffix. None: held out."""
    rows = {name: row for row, name in enumerate(train.images.names())}
    by_ending: dict[str, list[str]] = defaultdict(list)
    for name in dataset.images(None).names():
        parts = _parts(name)
        for start in range(len(parts)):
            ending = "/".join(parts[start:])
            for form in {ending, os.path.splitext(ending)[0]}:
                by_ending[form].append(name)

    def find(text: str, place: str) -> int | None:
        parts = _parts(text)
        for start in range(len(parts)):
            names = by_ending.get("/".join(parts[start:]), [])
            # Leading folders may be dropped only where they lie above the dataset's root.
            names = [name for name in names if not start or _parts(name) == parts[start:]]
            if len(names) > 1:
                raise InputError(
                    f"{place} names {text}, which {len(names):,} images match; give more of its "
                    f"path, as in {names[0]}."
                )
            if names:
                return rows.get(names[0])
        raise InputError(
            f"{place} names {text}, which is no image of {dataset.source.name}; give a path "
            f"such as {next(iter(rows))}."
        )

    return find


def _parts(path: str) -> list[str]:
    parts = unicodedata.normalize("NFC", path).replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]
