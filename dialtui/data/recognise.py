"""Which form a path is in, and where near a path a benchmark's files are."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import BENCHMARKS, TIERED_IMAGENET, KnownDataset
from dialtui.data.archives import unpacked
from dialtui.data.forms.base import Reader
from dialtui.data.forms.cifar_fs_pickles import CifarFsPickles
from dialtui.data.forms.cifar_python import CifarPython
from dialtui.data.forms.folders import Folders, split_folders
from dialtui.data.forms.ilsvrc import Ilsvrc
from dialtui.data.forms.manifest import Manifest
from dialtui.data.forms.mini_gidaris import MiniGidaris
from dialtui.data.forms.mini_ren import MiniRen
from dialtui.data.forms.omniglot import Omniglot
from dialtui.data.forms.releases import Bertinetto, Cub2011
from dialtui.data.forms.tiered import TieredNpz, TieredPngs
from dialtui.data.suffixes import named_as_archive, named_as_image, named_as_table
from dialtui.data.walk import files_in, files_under, subfolders
from dialtui.errors import InputError
from dialtui.home import cache
from dialtui.phrases import some_of

FORMS: tuple[type[Reader], ...] = (
    *(CifarPython, CifarFsPickles, Bertinetto, Cub2011, Omniglot),
    *(MiniRen, MiniGidaris, TieredPngs, TieredNpz, Manifest),
)
_LEVELS = 3  # how far above and below a path a benchmark is looked for
_MOST_FOLDERS = 2000  # that are looked at on each level below it
_OWN_SHARE = 0.8  # of the classes found, the least that must be the benchmark's


def recognise(path: Path, benchmark: KnownDataset | None = None) -> Reader:
    """The reader of exactly this path, so a split's folder means that split alone."""
    if not os.access(path, os.R_OK):
        raise InputError(f"You may not read {path}; change its permissions, or use a copy.")
    if path.is_dir():
        return _in_folder(path, benchmark)
    if named_as_archive(path):
        return _in_folder(unpacked(_with_companions(path)), benchmark)
    if named_as_table(path):
        return Manifest.of(path)
    reader = _in_form(path.parent, benchmark)
    if reader and reader.root is None and path in reader.watched():
        return reader
    raise InputError(
        f"{path} is not a dataset in any known form; give a folder of images, a .csv manifest, "
        "a zip or tar archive, or a benchmark's own files."
    )


def locate(benchmark: KnownDataset, path: Path) -> Path:
    """The path at, above or below this one that holds most of the benchmark."""
    above = [] if named_as_archive(path) else list(path.parents[:_LEVELS])
    near = [path] if path.is_dir() or named_as_archive(path) or named_as_table(path) else []
    best, most, first_problem = None, 0, None
    for place in itertools.chain(near, above, _below(path, benchmark)):
        if best and place not in above:
            break
        try:
            # No archive is unpacked on the chance that it is the one.
            is_offered = place == path or place.is_file()
            reader = (recognise if is_offered else _as_it_is)(place, benchmark)
            count = _classes_held(reader, benchmark)
        except InputError as problem:
            if place not in above or (place == path.parent and path.is_file()):
                first_problem = first_problem or problem
            continue
        if count > most:
            best, most = place, count
        if count == len(standard_split(benchmark.name)):
            break
    if best:
        return best
    raise first_problem or InputError(
        f"Found no form of {benchmark.name} at {path}, neither its original files nor classes "
        f"such as {some_of(list(standard_split(benchmark.name)), 2)}; check the path, or add "
        "these images under a name of your own."
    )


def _in_form(folder: Path, benchmark: KnownDataset | None) -> Reader | None:
    # By its path alone, ILSVRC is a dataset of a thousand classes.
    forms: list[type[Reader]] = [*FORMS, Ilsvrc] if benchmark is TIERED_IMAGENET else [*FORMS]
    return next(filter(None, (form.at(folder) for form in forms)), None)


def _as_it_is(folder: Path, benchmark: KnownDataset | None) -> Reader:
    return _in_form(folder, benchmark) or Folders(folder)


def _in_folder(folder: Path, benchmark: KnownDataset | None) -> Reader:
    """Looks through a folder that only wraps another, or an archive."""
    if reader := _in_form(folder, benchmark):
        return reader
    inner, files = subfolders(folder), files_in(folder)
    if len(inner) == 2 and not split_folders(folder):  # such as images/ beside meta/
        inner = [f for f in inner if any(map(named_as_image, files_under(f)))] or inner
    if len(inner) > 1 or split_folders(folder) or any(map(named_as_image, files)):
        return Folders(folder)
    if inner:
        wrapped = _in_folder(inner[0], benchmark)
        is_one_class = isinstance(wrapped, Folders) and not wrapped.class_names()
        return Folders(folder) if is_one_class else wrapped
    archives = {tuple(_with_companions(Path(file))) for file in files if named_as_archive(file)}
    # An archive inside an archive stays shut, since one may hold itself.
    if len(archives) == 1 and not folder.is_relative_to(cache()):
        return _in_folder(unpacked(archives.pop()), benchmark)
    return Folders(folder)


def _with_companions(archive: Path) -> list[Path]:
    """Omniglot comes as two archives, and either stands for both."""
    for benchmark in BENCHMARKS.values():
        group = [archive.with_name(download.file) for download in benchmark.downloads]
        if archive in group and all(file.is_file() for file in group):
            return group
    return [archive]


def _below(path: Path, benchmark: KnownDataset) -> Iterator[Path]:
    level = [path]
    for _ in range(_LEVELS):
        level = [inner for f in level if not split_folders(f) for inner in subfolders(f)]
        level = level[:_MOST_FOLDERS]
        yield from level
    yield from (path / d.file for d in benchmark.downloads if (path / d.file).is_file())


def _classes_held(reader: Reader, benchmark: KnownDataset) -> int:
    standard, names = standard_split(benchmark.name).keys(), reader.class_names()
    if names is None:
        return len(standard) if reader.benchmark() is benchmark else 0
    held = len(names & standard)
    return held if held >= _OWN_SHARE * len(names) else 0
