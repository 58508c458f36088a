"""Zip and tar files, which can write nothing outside the folder that they are unpacked in."""

import hashlib
import lzma
import os
import shutil
import sys
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dialtui import atomic
from dialtui.data.walk import signature
from dialtui.errors import InputError
from dialtui.home import cache
from dialtui.locks import locked
from dialtui.phrases import first_line

if TYPE_CHECKING or sys.version_info >= (3, 11, 4):
    import tarfile
else:  # Debian 12's Python, whose own has no safe extraction
    from backports import tarfile

# zipfile raises RuntimeError for a password, or a compression that it lacks.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


def unpack(archive: Path, folder: Path) -> None:
    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive, metadata_encoding="utf-8") as zipped:
                zipped.extractall(folder)  # which drops ".." from names, and makes no links
        else:
            with tarfile.open(archive) as tarred:
                tarred.extractall(folder, filter="data")
    except tarfile.FilterError as error:
        raise InputError(f"{archive} is not safe to unpack ({error}); get another copy.") from None
    except UnicodeDecodeError:
        raise InputError(
            f"Names in {archive} are not UTF-8; unpack it, and give the folder."
        ) from None
    except _DAMAGE as error:
        cause = first_line(error)
        raise InputError(f"Cannot unpack {archive} ({cause}); get the file again.") from None


def unpacked(archives: Sequence[Path]) -> Path:
    """A folder in the cache with their contents, made anew when they have changed."""
    key = hashlib.sha256(b"\0".join(map(os.fsencode, archives))).hexdigest()[:16]
    folder = cache() / "unpacked" / key
    stamp_file, stamp = folder.with_suffix(".json"), signature(archives)
    with locked(folder.with_suffix(".lock")):
        if atomic.read_json(stamp_file) != stamp or not folder.is_dir():
            stamp_file.unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            try:
                for archive in archives:
                    unpack(archive, folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            atomic.write_json(stamp_file, stamp)
    return folder
