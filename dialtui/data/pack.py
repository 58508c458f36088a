"""A dataset decoded once into a memory-mapped cache."""

import hashlib
import json
import os
import pickle
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from dialtui import atomic
from dialtui.data.source import Source
from dialtui.data.walk import signature
from dialtui.errors import InputError
from dialtui.home import cache
from dialtui.locks import locked
from dialtui.phrases import counted, last_line, some_of
from dialtui.processes import module_command

REVISION = 2  # raise it when the same files would give another pack

Progress = Callable[[str, int, int], None]  # what is being done, how much of it, out of


def no_progress(doing: str, done: int, total: int) -> None:
    pass


class PackedClass(NamedTuple):
    name: str
    split: str | None
    start: int
    size: int
    turns: int = 0  # quarter turns, anticlockwise

    def turned(self, turns: int) -> Self:
        return self._replace(name=self.name + turn_suffix(turns), turns=turns)


def turn_suffix(turns: int) -> str:
    return f"@{90 * turns}" if turns else ""


@dataclass(frozen=True, eq=False)
class Pack:
    pixels: NDArray[np.uint8]  # [image, side, side, 3]
    digests: NDArray[np.uint64]  # of each image's pixels
    classes: list[PackedClass]
    skipped: list[dict[str, str]]  # path, reason
    other_files: list[str]  # which are no images, and are not named as images
    name_lines: NDArray[np.uint8]  # mapped, so they outlast the pack's replacement
    root: Path | None  # where the names start, if they are files
    turns: int = 0

    @property
    def side(self) -> int:
        return self.pixels.shape[1]

    @cached_property
    def names(self) -> list[str]:
        return json.loads(b"[%b]" % self.name_lines.tobytes().rstrip().replace(b"\n", b","))

    @property
    def notes(self) -> list[str]:
        found = [f"{entry['path']} ({entry['reason']})" for entry in self.skipped]
        note = f"Skipped {counted(len(found), 'unusable file')}: {some_of(found, 10)}."
        return [note] if found else []

    def turned(self, turns: int) -> Self:
        """A view, which copies no pixels."""
        pixels = np.rot90(self.pixels, turns, axes=(1, 2))
        return replace(self, pixels=pixels, digests=self.digests + np.uint64(turns), turns=turns)


def open_pack(source: Source, side: int | None, progress: Progress = no_progress) -> Pack:
    """The pack, made first if the files have changed. `side` None is the images' own size."""
    stamp = f"{REVISION}:{signature(source.reader.watched())}"
    side = side or (source.known.image_size if source.known else None)
    own_size = atomic.read_json(_folder(source, None) / "index.json")
    if own_size and own_size["side"] == side and own_size["stamp"] == stamp:
        side = None
    folder = _folder(source, side)
    with locked(folder.with_suffix(".lock")):
        index = atomic.read_json(folder / "index.json")
        if not index or index["stamp"] != stamp or not _is_whole(folder, index):
            _run_packer(source, side, folder, stamp, progress)
            index = atomic.read_json(folder / "index.json")
        shape = (index["images"], index["side"], index["side"], 3)
        return Pack(
            np.asarray(np.memmap(folder / "pixels", np.uint8, "r", shape=shape)),
            np.fromfile(folder / "digests", "<u8"),
            [PackedClass(*entry) for entry in index["classes"]],
            index["skipped"],
            index["other_files"],
            np.memmap(folder / "names.jsonl", np.uint8, "r"),
            source.reader.root,
        )


def _folder(source: Source, side: int | None) -> Path:
    return cache() / hashlib.sha256(repr((source.reader, side)).encode()).hexdigest()[:16]


def _is_whole(folder: Path, index: dict[str, Any]) -> bool:
    bytes_an_image = {"pixels": 3 * index["side"] ** 2, "digests": 8}
    return (folder / "names.jsonl").exists() and all(
        (folder / name).exists() and (folder / name).stat().st_size == index["images"] * size
        for name, size in bytes_an_image.items()
    )


def _run_packer(
    source: Source, side: int | None, folder: Path, stamp: str, progress: Progress
) -> None:
    """A process of its own can start a pool, which a Textual app cannot, and frees its memory.

    It is out of Ctrl+C's reach, and ends when its standard input closes, however this process ends.
    """
    with tempfile.TemporaryFile() as log:
        with subprocess.Popen(
            module_command("dialtui.data.packer"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            process_group=0,
        ) as packer:
            assert packer.stdin is not None and packer.stdout is not None
            pickle.dump((source.reader, side, folder, stamp), packer.stdin)
            packer.stdin.flush()
            for line in packer.stdout:
                report = json.loads(line)
                if "error" in report:
                    raise InputError(report["error"])
                progress(f"Preparing {source.name}", report["done"], report["total"])
        if packer.returncode:
            log.seek(0)
            last_words = last_line(log.read().decode(errors="replace"))
            cause = last_words or f"ended by signal {-packer.returncode}, perhaps for memory"
            raise InputError(f"Cannot prepare {source.name} ({cause}).")
