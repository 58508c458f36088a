"""Downloading a benchmark. Nothing is kept, or given the name, that has not been checked."""

import os
import shutil
import tempfile
from pathlib import Path

from rich.filesize import decimal

from dialtui.catalogue.added import Added, remember
from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import BENCHMARKS, CROSS_DOMAIN, KnownDataset
from dialtui.data.archives import unpack
from dialtui.data.download import download
from dialtui.data.pack import Progress, no_progress
from dialtui.data.pickles import load_pickle
from dialtui.data.recognise import recognise
from dialtui.data.source import find_source
from dialtui.data.suffixes import named_as_archive
from dialtui.errors import InputError, MissingDataError
from dialtui.home import home
from dialtui.locks import locked
from dialtui.phrases import nearest


def fetch(name: str, progress: Progress = no_progress) -> None:
    """Downloads, checks and adds whatever of `name` is not ready. Progress is in bytes."""
    for benchmark in benchmarks_of(name):
        folder = home() / "downloads" / benchmark.name
        with locked(folder.with_suffix(".lock")):
            if not is_here(benchmark):
                _download_benchmark(benchmark, folder, progress)
                remember(benchmark.name, Added(folder))


def benchmarks_of(name: str) -> list[KnownDataset]:
    if name not in BENCHMARKS | CROSS_DOMAIN:
        raise InputError(
            f"There is no download called {name!r}; did you mean {nearest(name, BENCHMARKS)} "
            f"(one of {', '.join(BENCHMARKS)})?"
        )
    return [BENCHMARKS[part] for part in CROSS_DOMAIN.get(name, [name])]


def is_here(benchmark: KnownDataset) -> bool:
    try:
        find_source(benchmark.name)
    except MissingDataError:
        return False
    return True


def _download_benchmark(benchmark: KnownDataset, folder: Path, progress: Progress) -> None:
    received, staged = folder.with_suffix(".received"), folder.with_suffix(".staged")
    received.mkdir(exist_ok=True)
    try:
        _check_room(benchmark, received)
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir()
        mirror = os.environ.get("DIALTUI_MIRROR", "").rstrip("/")
        for entry in benchmark.downloads:
            file = received / entry.file
            if not file.exists():
                url = (
                    f"{mirror}/{entry.file}"
                    if mirror
                    else f"{entry.folder}/{entry.file}{entry.query}"
                )
                download(url, file, entry.md5, progress)
            _stage(file, staged)
        if not _is_whole(benchmark, staged):
            shutil.rmtree(received)
            raise InputError(f"The downloaded files do not hold all of {benchmark.name}")
        shutil.rmtree(folder, ignore_errors=True)
        staged.rename(folder)
        shutil.rmtree(received)
    except InputError as error:
        raise InputError(
            f"{error}; try `dialtui data fetch {benchmark.name}` again, or get the files another "
            f"way and use `dialtui data add {benchmark.name} PATH`."
        ) from None
    except OSError as error:
        raise InputError(
            f"Cannot store {benchmark.name} in {folder.parent} ({error.strerror or error}); mend "
            "that and fetch again, or point DIALTUI_HOME at another disk."
        ) from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)


def _check_room(benchmark: KnownDataset, received: Path) -> None:
    needed = benchmark.download_bytes - sum(file.stat().st_size for file in received.iterdir())
    if (free := shutil.disk_usage(received).free) < needed:
        raise OSError(f"it needs {decimal(needed)}, and {decimal(free)} is free")


def _stage(file: Path, staged: Path) -> None:
    """A file that can't be opened is deleted, or every later try would meet it again."""
    try:
        if named_as_archive(file):
            unpack(file, staged)
        else:
            load_pickle(file)
            (staged / file.name).hardlink_to(file)
    except InputError:
        file.unlink()
        raise InputError(f"The downloaded {file.name} is damaged, or is another file") from None


def _is_whole(benchmark: KnownDataset, staged: Path) -> bool:
    with tempfile.TemporaryDirectory(dir=staged, prefix=".") as scratch:
        try:
            reader = recognise(staged, benchmark)
            classes = sum(entry.size > 0 for entry in reader.classes(Path(scratch)))
        except InputError:
            return False
        return classes == len(standard_split(benchmark.name))
