"""Settings that point at data, by name or by path."""

import os
from pathlib import Path
from typing import Any

from dialtui.catalogue.datasets import SPLITS, dataset_names
from dialtui.spec.methods import TIMM

_WHOLE_DATASETS = ("data.primary", "data.test")


def split_reference(reference: str) -> tuple[str, str | None]:
    """'cub:test' is ('cub', 'test'), 'val' is ('', 'val'), and a path is (path, None)."""
    dataset, _, split = reference.rpartition(":")
    return (dataset, split.lower()) if split.lower() in SPLITS else (reference, None)


def model_place(name: str, folder: Path = Path()) -> str:
    """A pretrained model's folder, made absolute, or else its name on the hub."""
    path = os.path.abspath(folder / os.path.expanduser(name))
    return path if name and (os.path.isdir(path) or name.startswith((".", "~"))) else name


def anchor(key: str, value: Any, folder: Path) -> Any:
    """The value with its paths made absolute, from `folder`. A name wins over a path."""
    if isinstance(value, list):
        return [anchor(key, item, folder) for item in value]
    if key == "noise" and isinstance(value, dict):
        return {name: anchor(f"noise.{name}", value[name], folder) for name in value}
    if key == "tasks.file" and isinstance(value, str) and value.strip():
        return os.path.abspath(folder / os.path.expanduser(value.strip()))
    if key == "method.backbone" and str(value).startswith(TIMM):
        return TIMM + model_place(value.removeprefix(TIMM).removeprefix("local-dir:"), folder)
    takes_split = key == "data.auxiliary" or (key.startswith("noise.") and key.endswith(".source"))
    if value is None or not (takes_split or key in _WHOLE_DATASETS):
        return value
    reference = str(value).strip()
    dataset, split = split_reference(reference) if takes_split else (reference, None)
    if dataset.lower() in dataset_names():
        dataset = dataset.lower()
    elif dataset:
        path = os.path.abspath(folder / os.path.expanduser(dataset))
        if os.sep in dataset or os.path.exists(path):
            dataset = path
    return ":".join(filter(None, (dataset, split)))
