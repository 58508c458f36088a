"""What a file's name says that it is."""

import os
from functools import cache
from pathlib import Path

from PIL import Image

_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
_TABLES = (".csv", ".tsv")


def named_as_image(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in _image_suffixes()


def named_as_archive(path: Path | str) -> bool:
    return str(path).lower().endswith(_ARCHIVES)


def named_as_table(path: Path | str) -> bool:
    return str(path).lower().endswith(_TABLES)


@cache
def _image_suffixes() -> set[str]:
    readable = {s for s, kind in Image.registered_extensions().items() if kind in Image.OPEN}
    return readable - {".h5", ".hdf", ".mpg", ".mpeg"} | {".heic", ".heif"}
