"""CIFAR-100's own cifar-100-python/{train,test,meta}. Its train and test images are pooled."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from dialtui.catalogue.datasets import CIFAR_FS
from dialtui.data.forms.base import ImageClass, Sample
from dialtui.data.forms.bundles import Bundles, load_entries, rows_by_class
from dialtui.data.image_stack import pickled_stack
from dialtui.data.pickles import plain
from dialtui.data.walk import natural


class CifarPython(Bundles):
    title = "CIFAR-100's pickles"
    known = CIFAR_FS
    patterns = {name: name for name in ("meta", "train", "test")}  # noqa: RUF012

    @classmethod
    def is_meant(cls, present: set[str]) -> bool:
        return len(present) > 1

    def read(self, scratch: Path) -> Iterator[ImageClass]:
        meta, *halves = self.files
        names = plain(load_entries(meta)["fine_label_names"])
        members: defaultdict[str, list[Sample]] = defaultdict(list)
        for half in halves:
            entries = load_entries(half)
            stack, labels = pickled_stack(entries["data"], scratch), plain(entries["fine_labels"])
            files = plain(entries["filenames"])
            for name, rows in rows_by_class(labels, stack.shape[0], names.__getitem__).items():
                members[name] += [Sample(f"{name}/{files[r]}", stack.picture(r)) for r in rows]
        for name, samples in members.items():
            # The order in which the same images would lie in a folder.
            samples.sort(key=lambda sample: natural(sample.name))
            yield ImageClass(name, None, len(samples), samples.copy)
