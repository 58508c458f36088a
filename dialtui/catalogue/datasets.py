"""The datasets that the program knows."""

from dataclasses import dataclass

SPLITS = ("train", "val", "test")


@dataclass(frozen=True)
class KnownDataset:
    name: str
    image_size: int
    mirrors: bool = True  # whether an image's mirror is of the same class


GLYPHS = KnownDataset("glyphs", 28, mirrors=False)
KNOWN = {dataset.name: dataset for dataset in (GLYPHS,)}


def dataset_names() -> list[str]:
    return list(KNOWN)
