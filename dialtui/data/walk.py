"""Listing folders without the files that operating systems and tools leave in them."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "@eadir", "lost+found"}


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts class2 before class10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def entries(folder: Path | str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as found:
        return [e for e in found if e.name[0] != "." and e.name.lower() not in _SYSTEM]


def subfolders(folder: Path) -> list[Path]:
    names = [entry.name for entry in entries(folder) if entry.is_dir()]
    return [folder / name for name in sorted(names, key=natural)]


def files_under(folder: Path | str, above: tuple[str, ...] = ()) -> Iterator[os.DirEntry[str]]:
    """Every file at any depth, through links, but never round a loop."""
    real = os.path.realpath(folder)
    if real not in above:
        for entry in entries(folder):
            if entry.is_dir():
                yield from files_under(entry.path, (*above, real))
            else:
                yield entry


def signature(paths: Iterable[Path | str]) -> str:
    """Changes when a file is added, removed or edited. No file is opened."""
    total = 0  # a sum, so that the order of listing does not matter
    for path in paths:
        for file in files_under(path) if os.path.isdir(path) else [path]:
            total += int.from_bytes(hashlib.blake2b(_stamp(file), digest_size=16).digest())
    return f"{total:x}"


def _stamp(file: os.DirEntry[str] | Path | str) -> bytes:
    try:
        stat = os.stat(file)
    except OSError:
        return os.fsencode(file)
    # Copying tools put the modification time back, but nothing can set the change time.
    return b"%b %d %d %d" % (os.fsencode(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
