"""Wrong labels drawn from the user's confusion matrix."""

import math
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialtui.data.class_names import ClassFinder
from dialtui.data.images import Rows
from dialtui.data.tables import read_table
from dialtui.errors import InputError
from dialtui.phrases import some_of

_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def confused(labels: Rows, classes: list[str], path: Path, random: np.random.Generator) -> Rows:
    matrix, given = read_confusion(path, classes), labels.copy()
    for label in np.unique(labels):
        if not matrix[label].any():
            raise InputError(
                f"{path} never confuses {classes[label]} with another training class; give its "
                "row a count, or leave the class out of the band."
            )
        rows = labels == label
        given[rows] = random.choice(len(classes), rows.sum(), p=matrix[label] / matrix[label].sum())
    return given


def read_confusion(path: Path, classes: list[str]) -> NDArray[np.float64]:
    """[true, given], cut to the training classes, with no diagonal."""
    find = ClassFinder(classes)
    table = read_table(
        path,
        lambda cells: sum(find(cell) is not None for cell in cells) >= 2,
        f"its first row must name the training classes, such as {some_of(classes)}",
    )
    columns = {p: label for p, cell in enumerate(table.header) if (label := find(cell)) is not None}
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{path} has two columns for one class; keep one.")
    cells: dict[tuple[int, int], tuple[int, str]] = {}
    rows = [(line, row) for line, row in table.rows if row != table.header]
    # R writes no cell above the row names, which are then one cell more than the header has.
    shift = 0 in columns and any(len(row) == len(table.header) + 1 for _, row in rows[:1])
    spare = [0] if shift else [p for p in range(len(table.header)) if p not in columns] or [0]
    names = max(spare, key=lambda place: len({find(row[place]) for _, row in rows} - {None}))
    for line, row in rows:
        true, values = find(row[names]), [*row[shift:], ""]
        if true is None:
            continue
        if true not in columns.values():
            raise InputError(f"{path} has a row for {classes[true]} but no column; add one.")
        if any(values[len(table.header) :]):
            raise InputError(
                f"Line {line} of {path} has more cells than the header; write numbers without "
                "commas, as in 1234 or 0.5."
            )
        for place, given in columns.items():
            if (true, given) in cells:
                raise InputError(f"Line {line} of {path} repeats {classes[true]}; keep one row.")
            cells[true, given] = line, values[place]
    if not cells:
        raise InputError(f"{path} has no row for a training class; start each with its name.")
    # A cell such as 0.25 shows which mark is the decimal one.
    texts = {text for _, text in cells.values() if not _MAYBE_THOUSANDS.fullmatch(text)}
    marks = {mark for mark in ".," if any(text.count(mark) == 1 for text in texts)}
    matrix = np.zeros((len(classes), len(classes)))
    for (true, given), (line, text) in cells.items():
        if true != given:
            matrix[true, given] = _number(text, marks, f"Line {line} of {path}")
    return matrix


def _number(text: str, decimal_marks: set[str], place: str) -> float:
    if _MAYBE_THOUSANDS.fullmatch(text) and decimal_marks != {text[-4]}:
        raise InputError(f"{place} has {text}, which may be thousands; write it without the mark.")
    try:
        number = float(text.replace(",", ".").rstrip("% ") or 0)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise InputError(f"{place} has {text}; give a count or a share that is 0 or more.")
    return number / 100 if text.endswith("%") else number
