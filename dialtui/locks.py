"""File locks. The kernel frees them when the holder dies, so no process id is ever trusted."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def try_lock(path: Path) -> IO[bytes] | None:
    """The locked file, or None where it has a holder. A child that inherits it holds it too."""
    file = _open(path)
    while not _flock(file, fcntl.LOCK_EX):
        # A shared lock is only someone asking is_locked().
        if is_locked(path):
            file.close()
            return None
        time.sleep(0.001)
    return file


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not _flock(file, fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for the lock."""
    with _open(path) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _open(path: Path) -> IO[bytes]:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.open("ab")


def _flock(file: IO[bytes], kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
