"""What is ready, and what getting the rest takes. No image is looked at."""

import os
from dataclasses import dataclass
from pathlib import Path

from rich.filesize import decimal

from dialtui.catalogue.added import added_datasets
from dialtui.catalogue.datasets import BENCHMARKS, CROSS_DOMAIN, GLYPHS, KNOWN, dataset_names


@dataclass(frozen=True)
class Availability:
    name: str
    ready: bool
    path: Path | None  # where it was added from, even if that has gone
    download_bytes: int  # roughly; 0 where there is no download
    licence: str

    @property
    def download_size(self) -> str:
        """'169.0 MB'"""
        return decimal(self.download_bytes) if self.download_bytes else ""

    @property
    def remedy(self) -> str:
        """The commands that get it."""
        add = f"`dialtui data add {self.name} PATH`"
        if self.name not in BENCHMARKS:
            return f"say where it is now with {add}"
        return (
            f"download it ({self.download_size}) with `dialtui data fetch {self.name}`, "
            f"or use a copy that you have with {add}"
        )


def availability(name: str) -> Availability:
    if name in CROSS_DOMAIN:
        parts = [availability(part) for part in CROSS_DOMAIN[name]]
        ready, size = all(p.ready for p in parts), sum(p.download_bytes for p in parts)
        return Availability(name, ready, None, size, f"As {' and '.join(CROSS_DOMAIN[name])}")
    added, known = added_datasets().get(name), KNOWN.get(name)
    return Availability(
        name,
        _holds_anything(added.path) if added else name == GLYPHS.name,
        added.path if added else None,
        known.download_bytes if known else 0,
        known.licence if known else "",
    )


def every_dataset() -> list[Availability]:
    return [availability(name) for name in dataset_names()]


def _holds_anything(path: Path) -> bool:
    try:
        return path.is_file() or bool(os.listdir(path))
    except OSError:
        return False
