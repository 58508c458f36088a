"""Pickles, read without running their code and without loading their pixels.

Only plain containers and NumPy arrays are admitted. A long string is not read but noted as a span
of the file, so a pickle of many gigabytes opens in little memory.
"""

import codecs
import os
import pickle
import struct
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialtui.errors import InputError

_LONG = 512  # bytes
_PIECE = 1 << 22


class Span(NamedTuple):
    path: Path
    offset: int
    length: int
    is_utf8: bool = False  # Python 3 writes bytes as text under the older protocols

    def pieces(self) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self.path.open("rb") as file:
            file.seek(self.offset)
            for start in range(0, self.length, _PIECE):
                piece = file.read(min(_PIECE, self.length - start))
                yield decoder.decode(piece).encode("latin-1") if self.is_utf8 else piece


class _Dtype:
    __slots__ = ("code",)

    def __init__(self, code: str, *flags: object) -> None:
        self.code = code

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.code = state[1] + self.code


class StoredArray:
    """Stands in for an array. NumPy's own unpickling trusts the state that it is given."""

    __slots__ = ("content", "dtype", "is_fortran", "shape")

    def __init__(self, *placeholders: object) -> None:
        pass

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.shape, dtype, self.is_fortran, self.content = state[-4:]
        self.dtype = _dtype(dtype.code)

    def load(self) -> NDArray[Any]:
        flat = np.frombuffer(as_bytes(self.content), self.dtype)
        return flat.reshape(self.shape, order="F" if self.is_fortran else "C")


def load_pickle(path: Path) -> Any:
    with path.open("rb") as file:
        try:
            return _Unpickler(file, path).load()
        except (InputError, OSError):
            raise
        except Exception:  # a damaged pickle raises every kind
            raise InputError(f"{path} is cut short or is no pickle; get the file again.") from None


def as_bytes(content: Span | str | bytes) -> bytes:
    if isinstance(content, Span):
        return b"".join(content.pieces())
    return content.encode("latin-1") if isinstance(content, str) else content


def plain(value: Any) -> Any:
    """Labels and names as lists, dicts, numbers and text, however they were stored."""
    if isinstance(value, StoredArray):
        return plain(value.content if value.dtype.hasobject else value.load().ravel().tolist())
    if isinstance(value, list | range):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {plain(key): plain(item) for key, item in value.items()}
    return value.decode("latin-1") if isinstance(value, bytes) else value


@cache
def _dtype(code: str) -> np.dtype[Any]:
    return np.dtype(code)


def _from_buffer(content: Any, dtype: _Dtype, shape: Any, order: str) -> StoredArray:
    array = StoredArray()
    array.__setstate__((shape, dtype, order == "F", content))
    return array


def _scalar(dtype: _Dtype, content: str | bytes) -> Any:
    return np.frombuffer(as_bytes(content), _dtype(dtype.code)).item()


_ADMITTED: dict[str, Callable[..., Any]] = {
    "numpy.ndarray": StoredArray,
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray._reconstruct": StoredArray,
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text if isinstance(text, Span) else as_bytes(text),
    "collections.OrderedDict": dict,
    "collections.defaultdict": lambda *factory: {},
    "builtins.list": list,
    "builtins.range": range,
    "builtins.xrange": range,
}


def _string(size: str, convert: Callable[[bytes], Any], is_utf8: bool = False) -> Any:
    """The action of an opcode that is followed by a length and that many bytes."""
    header = struct.Struct(size)

    def load(unpickler: Any) -> None:
        file = unpickler.file
        (length,) = header.unpack(file.read(header.size))
        if length < _LONG:
            unpickler.append(convert(file.read(length)))
        else:
            unpickler.append(Span(unpickler.path, file.tell(), length, is_utf8))
            file.seek(length, os.SEEK_CUR)

    return load


class _Unpickler(pickle._Unpickler):
    """The unpickler that is written in Python, since only its opcodes can be replaced."""

    dispatch = pickle._Unpickler.dispatch | {
        pickle.BINSTRING[0]: _string("<I", bytes),
        pickle.BINBYTES[0]: _string("<I", bytes),
        pickle.BINBYTES8[0]: _string("<Q", bytes),
        pickle.BYTEARRAY8[0]: _string("<Q", bytes),
        pickle.BINUNICODE[0]: _string("<I", bytes.decode, is_utf8=True),
        # A frame only invites reading ahead, which would lose the place in the file.
        pickle.FRAME[0]: lambda unpickler: unpickler.file.read(8),
    }

    def __init__(self, file: IO[bytes], path: Path) -> None:
        super().__init__(file, encoding="latin-1")
        self.file, self.path = file, path

    def find_class(self, module: str, name: str) -> Any:
        module = module.replace("numpy._core", "numpy.core").replace("__builtin__", "builtins")
        if (wanted := f"{module}.{name}") not in _ADMITTED:
            raise InputError(
                f"{self.path} asks to run {wanted}, but a dataset's pickle may hold only arrays, "
                "lists and dicts; get the original file."
            )
        return _ADMITTED[wanted]
