"""tieredImageNet's <split>_labels.pkl, with Ren's <split>_images_png.pkl or <split>_images.npz."""

import io
from abc import abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from PIL import Image

from dialtui.catalogue.class_lists import classes_by_words
from dialtui.catalogue.datasets import SPLITS, TIERED_IMAGENET
from dialtui.data.forms.base import ImageClass
from dialtui.data.forms.bundles import (
    Bundles,
    Picture,
    classes_of_rows,
    for_each_split,
    load_entries,
    numbered,
    rows_by_class,
)
from dialtui.data.image_stack import npz_stack
from dialtui.data.pickles import Span, StoredArray, as_bytes, load_pickle, plain


def _patterns(images: str) -> dict[str, str]:
    return {
        usual: pattern
        for ending in (images, "labels.pkl")
        for usual, pattern in for_each_split(
            f"{{}}_{ending}", f"(tiered-imagenet-)?{{}}_{ending}"
        ).items()
    }


class _Tiered(Bundles):
    known = TIERED_IMAGENET

    @classmethod
    def is_meant(cls, present: set[str]) -> bool:
        return any("_images" in name for name in present)

    def read(self, scratch: Path) -> Iterator[ImageClass]:
        for split, images, labels in zip(SPLITS, self.files[:3], self.files[3:], strict=True):
            count, picture = self._pictures(images, scratch)
            yield from classes_of_rows(images, split, _rows(labels, split, count), picture)

    @abstractmethod
    def _pictures(self, file: Path, scratch: Path) -> tuple[int, Callable[[int], Picture]]: ...


class TieredPngs(_Tiered):
    title = "Ren's tieredImageNet pickles"
    patterns = _patterns("images_png.pkl")

    def _pictures(self, file: Path, scratch: Path) -> tuple[int, Callable[[int], Picture]]:
        pngs = [png.content if isinstance(png, StoredArray) else png for png in load_pickle(file)]
        return len(pngs), lambda row: partial(_open_png, pngs[row])


class TieredNpz(_Tiered):
    title = "tieredImageNet's npz files"
    patterns = _patterns("images.npz")

    def _pictures(self, file: Path, scratch: Path) -> tuple[int, Callable[[int], Picture]]:
        # These are OpenCV's decodings of the PNGs, so blue comes first.
        stack = npz_stack(file, "images", scratch)._replace(channels="BGR")
        return stack.shape[0], stack.picture


def _open_png(png: Span | bytes) -> Image.Image:
    # OpenCV both read the photos and wrote these, so their colours are true.
    return Image.open(io.BytesIO(as_bytes(png)))


def _rows(file: Path, split: str, images: int) -> dict[str, list[int]]:
    """Labels count the classes in the order of a folder's listing, so only words can name them."""
    entries = load_entries(file)
    labels = plain(entries["label_specific" if "label_specific" in entries else "labels"])
    synsets = classes_by_words(TIERED_IMAGENET.name)
    descriptions = plain(entries.get("label_specific_str", []))
    names = [synsets.get(words.partition(",")[0].strip(), words) for words in descriptions]
    are_usable = len(set(names)) == len(names) > max(labels)
    return rows_by_class(
        labels, images, names.__getitem__ if are_usable else partial(numbered, split)
    )
