"""Listing folders without the files that operating systems and tools leave in them."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

_SYSTEM = {
    *("__macosx", "icon\r", "__pycache__", "@eadir", "lost+found"),
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "$recycle.bin", "system volume information"),
}


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts class2 before class10."""
    parts = re.split(r"(\d+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def subfolders(folder: Path) -> list[Path]:
    names = [entry.name for entry in _listing(folder)[0] if not _leads_back(entry, [folder])]
    return [folder / name for name in sorted(names, key=natural)]


def files_in(folder: Path) -> list[str]:
    return _listing(folder)[1]


def files_under(folder: Path | str, above: tuple[Path | str, ...] = ()) -> Iterator[str]:
    """Every file at any depth, through links, but never round a loop."""
    folders, files = _listing(folder)
    yield from files
    for entry in folders:
        if not _leads_back(entry, (*above, folder)):
            yield from files_under(entry.path, (*above, folder))


def signature(paths: Iterable[Path | str]) -> str:
    """Changes when a file is added, removed or edited. No file is opened."""
    total = 0  # a sum, so that the order of listing does not matter
    for path in paths:
        for file in files_under(path) if os.path.isdir(path) else [path]:
            total += int.from_bytes(hashlib.blake2b(_stamp(file), digest_size=16).digest())
    return f"{total:x}"


def _listing(folder: Path | str) -> tuple[list[os.DirEntry[str]], list[str]]:
    """Folders, and files. A folder that can't be listed is its own one file, and so is reported."""
    folders, files = [], []
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name[0] == "." or entry.name.lower() in _SYSTEM:
                    continue
                if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                    folders.append(entry)
                else:
                    files.append(entry.path)
    except OSError:
        return [], [str(folder)]
    return folders, files


def _leads_back(entry: os.DirEntry[str], above: Iterable[Path | str]) -> bool:
    """Whether it links to a folder that holds the way here."""
    return entry.is_symlink() and any(
        Path(way).is_relative_to(os.path.realpath(entry))
        for folder in above
        for way in (folder, os.path.realpath(folder))
    )


def _stamp(file: Path | str) -> bytes:
    try:
        stat = os.stat(file)
    except OSError:
        return os.fsencode(file)
    # Copying tools put the modification time back, but nothing can set the change time.
    return b"%b %d %d %d" % (os.fsencode(file), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
