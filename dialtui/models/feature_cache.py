"""One model's features by the digests of their pixels, in files that are only ever added."""

import io
import uuid
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialtui import atomic

Features = NDArray[np.float32]  # [image, width]
Digests = NDArray[np.uint64]


def recall(folder: Path, digests: Digests) -> dict[int, Features]:
    """Those that are known. A damaged file counts as none."""
    known: dict[int, Features] = {}
    for path in sorted(folder.glob("*.npy")):
        try:
            table = np.load(path, mmap_mode="r")
            wanted = np.asarray(table[np.isin(table["digest"], digests)])
        except (OSError, ValueError, EOFError, IndexError):
            continue
        known.update(zip(wanted["digest"].tolist(), wanted["features"], strict=True))
    return known


def remember(folder: Path, digests: Digests, features: Features) -> None:
    table = np.empty(len(digests), [("digest", "<u8"), ("features", "<f4", features.shape[1:])])
    table["digest"], table["features"] = digests, features
    content = io.BytesIO()
    np.save(content, table)
    atomic.write_bytes(folder / f"{uuid.uuid4().hex}.npy", content.getvalue())
