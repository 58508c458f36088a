"""The process that decodes a dataset on every core. It reports to its parent in JSON lines."""

import errno
import hashlib
import itertools
import json
import multiprocessing
import os
import pickle
import shutil
import statistics
import sys
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from PIL import UnidentifiedImageError
from rich.filesize import decimal

from dialtui import atomic
from dialtui.data.decode import decode, open_image, reason
from dialtui.data.forms.base import UNLABELLED, ImageClass, Reader, Sample
from dialtui.data.suffixes import named_as_image
from dialtui.data.walk import natural
from dialtui.errors import InputError
from dialtui.processes import usable_cores

SMALLEST_SIDE, LARGEST_OWN_SIDE = 16, 84
CHUNK = 128


class Decoded(NamedTuple):
    owner: int  # the class's position
    name: str
    pixels: bytes = b""
    digest: bytes = b""
    problem: str | None = None
    is_other_file: bool = False


def pack(reader: Reader, side: int | None, folder: Path, stamp: str) -> None:
    for abandoned in folder.parent.glob(f"{folder.name}.partial*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{folder.name}.partial", dir=folder.parent) as scratch:
        _exit_after(lambda: _clean_up_when_abandoned(scratch))
        classes = sorted(reader.classes(Path(scratch)), key=_place)
        side = side or _own_side(classes)
        _check_room(sum(entry.size for entry in classes) * 3 * side**2, folder.parent)
        partial = Path(scratch) / "pack"
        partial.mkdir()
        index = _write(classes, side, partial)
        index["skipped"] += [{"path": path, "reason": why} for path, why in reader.left_out()]
        if not index["images"]:
            first = "".join(" ({path}: {reason})".format(**entry) for entry in index["skipped"][:1])
            raise InputError(f"{reader.path} holds no readable image{first}; check the path.")
        atomic.write_json(partial / "index.json", index | {"stamp": stamp})
        # Runs that have the old pack mapped keep reading it.
        shutil.rmtree(folder, ignore_errors=True)
        partial.rename(folder)


def _place(entry: ImageClass) -> tuple[object, str]:
    return natural(entry.name), entry.split or ""


def _check_room(needed: int, folder: Path) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise OSError(errno.ENOSPC, f"it needs {decimal(needed)}, and {decimal(free)} is free")


def _write(classes: list[ImageClass], side: int, folder: Path) -> dict[str, Any]:
    sizes: Counter[int] = Counter()
    skipped, other_files = [], []
    with (
        (folder / "pixels").open("wb") as pixels,
        (folder / "digests").open("wb") as digests,
        (folder / "names.jsonl").open("w") as names,
    ):
        for image in _decode_all(classes, side):
            if image.is_other_file:
                other_files.append(image.name)
                continue
            if image.problem:
                skipped.append({"path": image.name, "reason": image.problem})
                continue
            pixels.write(image.pixels)
            digests.write(image.digest)
            names.write(json.dumps(image.name) + "\n")
            sizes[image.owner] += 1
        for file in (pixels, digests, names):
            file.flush()
            os.fsync(file.fileno())
    starts = itertools.accumulate((sizes[owner] for owner in range(len(classes))), initial=0)
    table = [
        (entry.name, entry.split, start, sizes[owner])
        for (owner, entry), start in zip(enumerate(classes), starts, strict=False)
    ]
    return {
        "side": side,
        "images": sizes.total(),
        "classes": table,
        "skipped": skipped,
        "other_files": other_files,
    }


def _decode_all(classes: list[ImageClass], side: int) -> Iterator[Decoded]:
    """In order, with only a few chunks in memory."""
    total, done, cores = sum(entry.size for entry in classes), 0, usable_cores()
    samples = ((owner, sample) for owner, entry in enumerate(classes) for sample in entry.samples())
    # Small datasets of large photos need small chunks to reach every core.
    chunk = max(1, min(CHUNK, total // (8 * cores)))
    pending: deque[Future[list[Decoded]]] = deque()
    with ProcessPoolExecutor(cores, initializer=_exit_with_packer) as pool:
        while True:
            while len(pending) < 3 * cores and (batch := list(itertools.islice(samples, chunk))):
                pending.append(pool.submit(_decode_chunk, batch, side))
            _report(done=done, total=total)
            if not pending:
                return
            images = pending.popleft().result()
            done += len(images)
            yield from images


def _decode_chunk(samples: Iterable[tuple[int, Sample]], side: int) -> list[Decoded]:
    images = []
    for owner, sample in samples:
        try:
            pixels = decode(sample, side)
        except Exception as error:  # Pillow's decoders raise every kind
            path = sample.content if isinstance(sample.content, str) else sample.name
            is_other = (
                isinstance(error, UnidentifiedImageError)
                and path == sample.content
                and not named_as_image(path)
            )
            images.append(
                Decoded(owner, path, problem=reason(error, sample), is_other_file=is_other)
            )
        else:
            images.append(Decoded(owner, sample.name, pixels, hashlib.sha256(pixels).digest()[:8]))
    return images


def _own_side(classes: list[ImageClass]) -> int:
    """The typical shorter side, from a few images of a few classes."""
    sides = []
    classes = [entry for entry in classes if entry.name != UNLABELLED] or classes
    for entry in classes[:: max(1, len(classes) // 8)]:
        for sample in itertools.islice(entry.samples(), 5):
            with suppress(Exception), open_image(sample) as image:
                sides.append(min(image.size))
    typical = statistics.median_high(sides or [LARGEST_OWN_SIDE])
    return max(SMALLEST_SIDE, min(LARGEST_OWN_SIDE, typical))


def _exit_after(wait: Callable[[], None]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _clean_up_when_abandoned(scratch: str) -> None:
    os.read(sys.stdin.fileno(), 1)  # returns when the parent's end closes
    shutil.rmtree(scratch, ignore_errors=True)


def _exit_with_packer() -> None:
    packer = multiprocessing.parent_process()
    assert packer is not None
    _exit_after(packer.join)


def _report(**news: object) -> None:
    print(json.dumps(news), flush=True)


def main() -> None:
    reader, side, folder, stamp = pickle.load(sys.stdin.buffer)
    try:
        pack(reader, side, folder, stamp)
    except InputError as error:
        _report(error=str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            _report(
                error=f"There is no room for {reader.path} in the cache, {folder.parent} "
                f"({error.strerror}); free some, or point DIALTUI_CACHE at another disk."
            )
        else:
            _report(error=f"Cannot prepare {reader.path} ({error}); mend that, and try again.")


if __name__ == "__main__":
    main()
