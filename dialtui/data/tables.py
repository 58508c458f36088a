"""Reading CSV files as people and spreadsheets save them."""

import csv
import io
import itertools
import math
import re
import sys
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialtui.errors import InputError

MOST_BYTES = 500_000_000
LARGEST_NUMBER = 1e100
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_END = "\uffff"  # a last line of our own, which a quote that is never closed swallows
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # rows

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True)
class Table:
    header: list[str]
    separator: str
    rows: Iterator[Row]  # those below the header that are not empty, at least as long as it


def read_table(path: Path, is_header: Callable[[list[str]], bool], header_help: str) -> Table:
    """The separator is whichever makes a header of one of the first rows. Titles are skipped."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is over the limit of {MOST_BYTES:,} bytes for a table.")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8".') from None
    for separator in _SEPARATORS:
        rows = _rows(text, separator, path)
        for _, header in itertools.islice(rows, _HEADER_WITHIN):
            if is_header(header):
                return Table(header, separator, _body(rows, len(header), path))
    raise InputError(f"{path} has no header row that will do; {header_help}.")


def read_columns(
    path: Path, required: Mapping[str, Sequence[str]], optional: Mapping[str, Sequence[str]] = {}
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells. A column comes with its possible headings, best first."""
    return _cells(path, *_find_columns(path, required, optional), required)


def _find_columns(
    path: Path, required: Mapping[str, Sequence[str]], optional: Mapping[str, Sequence[str]]
) -> tuple[Table, dict[str, int]]:
    def places(header: list[str]) -> dict[str, int]:
        headings = [re.sub(r"[\W_]+", "", cell.casefold()) for cell in header]
        found = {}
        for column, names in {**required, **optional}.items():
            name = next((name for name in names if name in headings), None)
            if name is not None:
                if headings.count(name) > 1:
                    raise InputError(f"{path} has two columns called {name}; keep one.")
                found[column] = headings.index(name)
        return found

    table = read_table(
        path,
        lambda cells: required.keys() <= places(cells).keys(),
        f"start it with the column names {', '.join(required)}",
    )
    return table, places(table.header)


def _cells(
    path: Path, table: Table, columns: dict[str, int], required: Iterable[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in table.rows:
        if cells == table.header:  # two files joined end to end
            continue
        if any(cells[len(table.header) :]):
            raise InputError(
                f"Line {line} of {path} has more cells than the header; put quotes round a value "
                "that holds the separator."
            )
        values = {column: cells[place] for column, place in columns.items()}
        if empty := [column for column in required if not values[column]]:
            raise InputError(f"Line {line} of {path} has no {empty[0]}; fill it in or delete it.")
        yield line, values


def read_numbers(
    path: Path,
    names: Sequence[str],
    texts: Mapping[str, Sequence[str]] = {},
    optional: Mapping[str, Sequence[str]] = {},
) -> tuple[NDArray[np.float64], dict[str, list[str]]]:
    """The named columns as [row, column], and beside them those that are text."""
    numbers = array("d")
    kept: dict[str, list[str]] = {}
    marks: dict[str, tuple[int, str]] = {}  # a decimal mark -> the first line and cell with it
    required = {**texts, **{name: (name,) for name in names}}
    table, columns = _find_columns(path, required, optional)
    for line, cells in _cells(path, table, columns, required):
        for name in names:
            numbers.append(_number(cells.pop(name), line, path, marks))
        for column, text in cells.items():
            kept.setdefault(column, []).append(sys.intern(text))
    if not numbers:
        raise InputError(f"{path} has no rows below its header; add some.")
    # A mark before three digits is taken for a decimal one only on other evidence.
    is_point_sure = "." in marks or table.separator != ";"
    has_point, has_comma = (marks.keys() & {mark, f"{mark}?"} for mark in ".,")
    if (has_point and (has_comma or not is_point_sure)) or has_comma == {",?"}:
        line, cell = next(marks[mark] for mark in (",?", ".?", ",") if mark in marks)
        raise InputError(
            f"The mark in {cell} on line {line} of {path} may stand for decimals or thousands; "
            "write numbers with a decimal point and no other mark, and commas between them."
        )
    return np.frombuffer(numbers).reshape(-1, len(names)), kept


def _number(cell: str, line: int, path: Path, marks: dict[str, tuple[int, str]]) -> float:
    if mark := "," if "," in cell else "." if "." in cell else "":
        marks.setdefault(f"{mark}?" if _THOUSANDS.fullmatch(cell) else mark, (line, cell))
    try:
        number = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        number = math.nan
    if not abs(number) <= LARGEST_NUMBER:
        raise InputError(
            f"Line {line} of {path} has {cell[:40]} where a number belongs (up to "
            f"{LARGEST_NUMBER:g} in size); mend that, or delete the line."
        )
    return number


def _body(rows: Iterator[Row], width: int, path: Path) -> Iterator[Row]:
    for line, cells in rows:
        if cells[-1].endswith(_END):
            first = line - max(1, cells[-1].count("\n"))
            raise InputError(f"A quote near line {first} of {path} is never closed; mend that.")
        yield line, cells + [""] * (width - len(cells))


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(
        itertools.chain(io.StringIO(text), [_END]), delimiter=separator, skipinitialspace=True
    )
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and cells != [_END]:
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {path} is not CSV ({error}).") from None
