"""Settings that point at data, by name or by path."""

import os
from pathlib import Path
from typing import Any

from dialtui.catalogue.datasets import SPLITS, dataset_names

_KEYS = ("data.primary", "data.auxiliary", "data.test")


def split_reference(reference: str) -> tuple[str, str | None]:
    """'cub:test' is ('cub', 'test'), 'val' is ('', 'val'), and a path is (path, None)."""
    dataset, _, split = reference.rpartition(":")
    return (dataset, split.lower()) if split.lower() in SPLITS else (reference, None)


def anchor(key: str, value: Any, folder: Path) -> Any:
    """The value with its paths made absolute, from `folder`. A name wins over a path."""
    if key not in _KEYS or value is None:
        return value
    if isinstance(value, list):
        return [anchor(key, item, folder) for item in value]
    reference = str(value).strip()
    dataset, split = split_reference(reference) if key == "data.auxiliary" else (reference, None)
    if dataset.lower() in dataset_names():
        dataset = dataset.lower()
    elif dataset:
        path = os.path.abspath(folder / os.path.expanduser(dataset))
        if os.sep in dataset or os.path.exists(path):
            dataset = path
    return ":".join(filter(None, (dataset, split)))
