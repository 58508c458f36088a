"""Files that the user asks for. None may take the place of an input."""

import os
from collections.abc import Iterable
from pathlib import Path

from dialtui import atomic
from dialtui.errors import InputError


def check_output(path: Path | None, inputs: Iterable[Path | str]) -> None:
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file.")
    if path.exists() and any(os.path.exists(p) and path.samefile(p) for p in inputs):
        raise InputError(f"{path} is an input, and would be lost; give another name.")


def write_output(path: Path, text: str) -> None:
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/null, which must stay one
            path.write_bytes(text.encode())
        else:
            # Replacing a link would leave its file stale, and /dev/stdout is one.
            atomic.write_bytes(Path(os.path.realpath(path)), text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}); give another name.") from None
