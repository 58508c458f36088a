"""A pack with its classes divided into train, val and test."""

from dataclasses import dataclass

import numpy as np

from dialtui.catalogue.datasets import SPLITS
from dialtui.data.images import Images, Split
from dialtui.data.pack import Pack, PackedClass
from dialtui.data.source import Source
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of


@dataclass(frozen=True, eq=False)
class Dataset:
    source: Source
    pack: Pack

    @property
    def mirrors(self) -> bool:
        return self.source.known is None or self.source.known.mirrors

    def classes(self, split: str) -> list[PackedClass]:
        classes = [entry for entry in self.pack.classes if entry.split == split]
        if not classes:
            raise InputError(
                f"{self.source.name} has no {split} classes; lay it out as "
                f"{{{','.join(SPLITS)}}}/<class>/<image>."
            )
        elsewhere = {entry.name for entry in self.pack.classes if entry.split != split}
        if shared := [entry.name for entry in classes if entry.name in elsewhere]:
            raise InputError(
                f"{self.source.name} has {counted(len(shared), 'class')} in more than one split "
                f"({some_of(shared)}), but few-shot tests need unseen classes; put each class "
                "in one split."
            )
        return classes

    def split(self, classes: list[PackedClass]) -> Split:
        sizes = np.array([entry.size for entry in classes])
        return Split(Images.of(self.pack, classes), [entry.name for entry in classes], sizes)

    def images(self, split: str | None) -> Images:
        """Without their labels: one split's, or all."""
        return Images.of(self.pack, self.classes(split) if split else self.pack.classes)
