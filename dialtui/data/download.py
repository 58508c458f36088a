"""One file over HTTP, carried on from where an earlier try stopped."""

import hashlib
import os
import time
from pathlib import Path

import httpx

from dialtui.data.pack import Progress
from dialtui.errors import InputError

STALL_SECONDS = 30.0
PAUSE_SECONDS = 2.0
TRIES = 3  # in a row that get no further
_PASSING = (408, 429, 500, 502, 503, 504)


class _Interrupted(Exception):
    """Another try may do better."""


def download(url: str, target: Path, md5: str | None, progress: Progress) -> None:
    """`target` appears only once it is whole."""
    partial = target.with_name(f"{target.name}.part")
    partial.touch()
    failures, furthest = 0, partial.stat().st_size
    while True:
        try:
            _receive(url, partial, f"Downloading {target.name}", progress)
            break
        except (httpx.HTTPError, httpx.InvalidURL, _Interrupted) as error:
            size = partial.stat().st_size
            failures, furthest = 0 if size > furthest else failures + 1, max(size, furthest)
            if failures == TRIES:
                cause = "it stalled" if isinstance(error, httpx.TimeoutException) else error
                raise InputError(f"Cannot download {url} ({cause})") from None
            time.sleep(PAUSE_SECONDS * failures)
    if md5 and _md5(partial) != md5:
        partial.unlink()
        raise InputError(f"The file from {url} does not have its published checksum")
    partial.rename(target)


def _receive(url: str, partial: Path, doing: str, progress: Progress) -> None:
    done = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    with httpx.stream(
        "GET", url, headers=headers, follow_redirects=True, timeout=STALL_SECONDS
    ) as response:
        status, extent = response.status_code, response.headers.get("Content-Range", "")
        if status == 416 and extent == f"bytes */{done}":
            return
        if status == 416 or (status == 206 and not extent.startswith(f"bytes {done}-")):
            os.truncate(partial, 0)
            raise _Interrupted("the server can't resume it")
        if not response.is_success:
            answer = f"the server answered {status} {response.reason_phrase}"
            if status in _PASSING:
                raise _Interrupted(answer)
            raise InputError(f"Cannot download {url} ({answer})")
        if "html" in response.headers.get("Content-Type", ""):
            raise InputError(f"{url} gave a web page instead of the file")
        done = done if status == 206 else 0
        total = done + int(response.headers.get("Content-Length", 0))
        with partial.open("ab" if done else "wb") as file:
            for piece in response.iter_raw():
                done += file.write(piece)
                if done != total:
                    progress(doing, done, max(total, done + 1))
            file.flush()
            os.fsync(file.fileno())
        progress(doing, done, done)


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
