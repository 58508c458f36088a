"""An array of images that stays in its file, from which each is read when it is wanted."""

import math
import struct
import tempfile
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib import format as npy
from PIL import Image

from dialtui.data.pickles import Span, StoredArray, as_bytes

_ZIP_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the two fields that follow it


class ImageStack(NamedTuple):
    path: Path
    offset: int
    shape: tuple[int, ...]  # [image, height, width, 3], or CIFAR's [image, 3 planes]
    channels: str = "RGB"

    def picture(self, row: int) -> Callable[[], Image.Image]:
        return partial(self._read, row)

    def _read(self, row: int) -> Image.Image:
        size = math.prod(self.shape[1:])
        pixels = as_bytes(Span(self.path, self.offset + row * size, size))
        if len(self.shape) == 2:
            side = math.isqrt(size // 3)
            planes = np.frombuffer(pixels, np.uint8).reshape(3, side, side)
            return Image.fromarray(planes.transpose(1, 2, 0))
        return Image.frombytes("RGB", (self.shape[2], self.shape[1]), pixels, "raw", self.channels)


def pickled_stack(array: StoredArray, scratch: Path) -> ImageStack:
    _check(array.dtype, array.shape)
    content = array.content
    if array.is_fortran or not isinstance(content, Span):
        return ImageStack(_spill([array.load().tobytes()], scratch), 0, array.shape)
    if content.is_utf8:
        return ImageStack(_spill(content.pieces(), scratch), 0, array.shape)
    return ImageStack(content.path, content.offset, array.shape)


def npz_stack(path: Path, key: str, scratch: Path) -> ImageStack:
    with zipfile.ZipFile(path) as archive, archive.open(f"{key}.npy") as member:
        is_first_version = npy.read_magic(member) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(member)
        _check(dtype, shape)
        if is_fortran:
            raise ValueError("its images are in Fortran order")
        entry = archive.getinfo(member.name)
        if entry.compress_type != zipfile.ZIP_STORED:
            return ImageStack(_spill(iter(partial(member.read, 1 << 22), b""), scratch), 0, shape)
        fields = _ZIP_HEADER.unpack(as_bytes(Span(path, entry.header_offset, _ZIP_HEADER.size)))
        start = entry.header_offset + _ZIP_HEADER.size + sum(fields)
        return ImageStack(path, start + member.tell(), shape)


def _check(dtype: np.dtype[np.generic], shape: tuple[int, ...]) -> None:
    if dtype != np.uint8 or not (len(shape) == 2 or shape[3:] == (3,)):
        raise ValueError(f"its images are {dtype} of shape {shape}, not RGB bytes")


def _spill(pieces: Iterable[bytes], scratch: Path) -> Path:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as file:
        file.writelines(pieces)
    return Path(file.name)
