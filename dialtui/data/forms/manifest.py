"""A CSV file of path, label and perhaps split; or train.csv, val.csv and test.csv."""

import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple, Self
from urllib.parse import quote, unquote

from dialtui.catalogue.datasets import split_called
from dialtui.csv_output import csv_text
from dialtui.data.forms.base import UNLABELLED, ImageClass, Reader, Sample
from dialtui.data.forms.folders import split_folders
from dialtui.data.suffixes import named_as_table
from dialtui.data.tables import read_columns
from dialtui.data.walk import files_in, natural, subfolders
from dialtui.errors import InputError
from dialtui.phrases import printable

_REQUIRED = {
    "path": ("path", "filepath", "imagepath", "filename", "file", "image", "imagename", "img"),
    "label": ("label", "labels", "class", "classname", "category"),
}
_OPTIONAL = {"split": ("split", "set", "subset", "partition"), "escaped": ("escaped",)}
_PERCENT = "percent"  # in the column `escaped`: this row's path and label are written as in a URL
_GUARD = re.compile(r"^'(?=[=+@-])")  # which keeps a spreadsheet from running a name
_ROWS_TRIED = 20  # to tell which folder the paths start from


class _Row(NamedTuple):
    file: str
    label: str
    split: str | None
    line: int


@dataclass(frozen=True)
class Manifest(Reader):
    tables: tuple[Path, ...]

    title = "a CSV manifest"
    required: ClassVar = _REQUIRED
    optional: ClassVar = _OPTIONAL

    @classmethod
    def of(cls, table: Path) -> Self:
        return cls(table, (table,))

    @classmethod
    def at(cls, folder: Path) -> Self | None:
        if split_folders(folder):
            return None
        for place in (folder, folder / "split", folder / "splits"):
            tables = [table for table in _tables_in(place) if split_called(table.stem)]
            if len(tables) > 1:
                return cls(folder, tuple(tables))
        # Beside class folders, a table is only a note about them.
        inner = subfolders(folder)
        if len(tables := _tables_in(folder)) == 1 and len(inner) <= 1 and _has_header(tables[0]):
            return cls.of(tables[0])
        return None

    @property
    def root(self) -> Path:
        return self.path.parent if self.path in self.tables else self.path

    def class_names(self) -> set[str]:
        return {row.label for table in self.tables for row in self._rows(table)}

    def watched(self) -> Iterator[Path | str]:
        for table in self.tables:
            yield table
            yield from (row.file for row in self._rows(table))

    def classes(self, scratch: Path) -> Iterator[ImageClass]:
        members: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
        for table in self.tables:
            seen: dict[str, _Row] = {}
            for row in self._rows(table):
                first = seen.setdefault(row.file, row)
                if first is row:
                    members[row.label, row.split].append(row.file)
                elif (first.label, first.split) != (row.label, row.split):
                    raise InputError(
                        f"Lines {first.line} and {row.line} of {table} disagree about "
                        f"{row.file}; keep one."
                    )
            if not seen:
                raise InputError(f"{table} has no rows below its header; add one for each image.")
        for (label, split), files in members.items():
            yield ImageClass(label, split, len(files), partial(self._samples, files))

    def _samples(self, files: list[str]) -> Iterator[Sample]:
        inside = os.path.join(self.root, "")
        for file in sorted(files, key=natural):
            yield Sample(file.removeprefix(inside), file)

    def _rows(self, table: Path) -> Iterator[_Row]:
        rows = read_columns(table, self.required, self.optional)
        first = list(itertools.islice(rows, _ROWS_TRIED))
        start = str(self._start(table, [cells["path"] for _, cells in first]))
        of_table = split_called(table.stem) if len(self.tables) > 1 else None
        for line, cells in itertools.chain(first, rows):
            if any(printable(cell) != cell for cell in cells.values()):
                raise InputError(
                    f"Line {line} of {table} has a line break or another control character in a "
                    "cell; delete it."
                )
            split = of_table
            if "split" in cells and not (split := split_called(cells["split"])):
                raise InputError(
                    f"Line {line} of {table} has the split {cells['split']!r}; write train, val "
                    "or test."
                )
            path, label = cells["path"], cells.get("label", UNLABELLED)
            if escaped := cells.get("escaped"):
                if escaped.casefold() != _PERCENT:
                    raise InputError(
                        f"Line {line} of {table} has {escaped!r} under `escaped`; write "
                        f"{_PERCENT} or nothing."
                    )
                path, label = (unquote(cell, errors="surrogateescape") for cell in (path, label))
                if "\0" in path:
                    raise InputError(f"Line {line} of {table} has %00 in its path; delete it.")
                yield _Row(os.path.normpath(os.path.join(start, path)), label, split, line)
            else:
                yield _Row(_file(start, path), _GUARD.sub("", label), split, line)

    def _start(self, table: Path, paths: Iterable[str]) -> Path:
        """The table's folder, unless the files are in images/ or in a folder of its name."""
        starts = (table.parent, self.root / "images", self.root / table.stem, self.root)
        found = (s for s in starts for path in paths if os.path.isfile(_file(str(s), path)))
        return next(found, table.parent)


class PathList(Manifest):
    """Only the paths count, so the other columns may be missing or empty."""

    required: ClassVar = {"path": _REQUIRED["path"]}
    optional: ClassVar = {"escaped": _OPTIONAL["escaped"]}


def manifest_text(entries: Iterable[tuple[Path, str, str | None]]) -> str:
    """Files with their labels and splits, such that `Manifest` reads back exactly those."""
    rows = [["path", "label", "split", "escaped"]]
    for file, label, split in entries:
        cells = [str(file), label]
        if is_odd := not all(map(_reads_back, cells)):
            cells = [quote(os.fsencode(cell)).replace("-", "%2D") for cell in cells]
        rows.append([*cells, split or "", _PERCENT * is_odd])
    used = [column for column in range(len(rows[0])) if any(row[column] for row in rows[1:])]
    return csv_text([row[column] for column in used] for row in rows)


def _reads_back(cell: str) -> bool:
    return cell == printable(cell).strip() and "\\" not in cell and not _GUARD.match(cell)


def _file(start: str, path: str) -> str:
    path = _GUARD.sub("", path)
    return os.path.normpath(os.path.join(start, os.path.expanduser(path.replace("\\", "/"))))


def _tables_in(folder: Path) -> list[Path]:
    return sorted(map(Path, filter(named_as_table, files_in(folder))))


def _has_header(table: Path) -> bool:
    try:
        return any(read_columns(table, _REQUIRED))
    except InputError:
        return False
