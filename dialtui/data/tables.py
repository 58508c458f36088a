"""CSV files as people and spreadsheets save them."""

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
from dialtui.phrases import printable

MOST_BYTES = 500_000_000
LARGEST_NUMBER = 1e100
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 30  # rows

Row = tuple[int, list[str]]  # its line, and its cells


@dataclass(frozen=True)
class Table:
    header: list[str]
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
                padded = ((line, c + [""] * (len(header) - len(c))) for line, c in rows)
                return Table(header, padded)
    raise InputError(f"{path} has no header row that will do; {header_help}.")


def read_columns(
    path: Path, required: Mapping[str, Sequence[str]], optional: Mapping[str, Sequence[str]] = {}
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line and cells. A column comes with its possible headings, best first."""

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
    columns = places(table.header)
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
    for line, cells in read_columns(path, {**texts, **{n: (n,) for n in names}}, optional):
        for name in names:
            numbers.append(_number(cells.pop(name), line, path, marks))
        for column, text in cells.items():
            kept.setdefault(column, []).append(sys.intern(text))
    if not numbers:
        raise InputError(f"{path} has no rows below its header; add some.")
    if ("?" in marks and "," not in marks) or {".", ","} <= marks.keys():
        line, cell = marks.get(",") or marks["?"]
        raise InputError(
            f"The comma of {cell} on line {line} of {path} may mark decimals or thousands; write "
            "numbers with a decimal point and no other mark."
        )
    return np.frombuffer(numbers).reshape(-1, len(names)), kept


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """A spreadsheet would run some text as a formula."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _number(cell: str, line: int, path: Path, marks: dict[str, tuple[int, str]]) -> float:
    if "," in cell:
        marks.setdefault("?" if _THOUSANDS.fullmatch(cell) else ",", (line, cell))
    elif "." in cell:
        marks.setdefault(".", (line, cell))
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


def _rows(text: str, separator: str, path: Path) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} of {path} is not CSV ({error}).") from None
