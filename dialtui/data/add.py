"""Giving a name to files that the user has."""

import re
from pathlib import Path

from dialtui.catalogue.added import Added, remember
from dialtui.catalogue.datasets import BENCHMARKS, CROSS_DOMAIN, GLYPHS, SPLITS
from dialtui.data.dataset import Dataset
from dialtui.data.pack import Progress, no_progress, open_pack
from dialtui.data.recognise import locate
from dialtui.data.source import existing, source_at
from dialtui.errors import InputError


def add(
    name: str, path: Path, split_classes: bool = False, progress: Progress = no_progress
) -> Dataset:
    """Prepares the images first, so that a name is only ever given to data that works."""
    name, path = name.lower(), existing(path.expanduser().absolute())
    _check_name(name, split_classes)
    added = Added(locate(BENCHMARKS[name], path) if name in BENCHMARKS else path, split_classes)
    source = source_at(name, added)
    dataset = Dataset(source, open_pack(source, None, progress))
    dataset.refuse_shared_classes()
    remember(name, added)
    return dataset


def _check_name(name: str, split_classes: bool) -> None:
    if name in CROSS_DOMAIN:
        raise InputError(f"{name} is made of two datasets; add {' and '.join(CROSS_DOMAIN[name])}.")
    if name in (GLYPHS.name, *SPLITS):
        raise InputError(f"The name {name} is taken; choose another.")
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise InputError(f"{name!r} can't be a dataset's name; use letters, digits, - and _.")
    if split_classes and name in BENCHMARKS:
        raise InputError(f"{name} always has its standard split; choose a name of your own.")
