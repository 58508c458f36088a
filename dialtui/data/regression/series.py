"""The user's own series: a CSV with the columns task, x and y."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from dialtui.data.tables import read_numbers
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of
from dialtui.streams import stream

_HELD_OUT_SHARE = 0.15  # of the tasks, for validation, and again for the test
TASK_COLUMN = {"task": ("task", "taskid", "series", "seriesid")}


@dataclass(frozen=True, eq=False)
class Series:
    points: NDArray[np.float64]  # [point, (x, y)], task after task
    sizes: NDArray[np.int64]  # of each task

    def subset(self, is_chosen: NDArray[np.bool_]) -> Self:
        return type(self)(self.points[np.repeat(is_chosen, self.sizes)], self.sizes[is_chosen])

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.points.tobytes() + self.sizes.tobytes()).hexdigest()


def read_series(path: Path) -> tuple[Series, list[str]]:
    """With notes on what was left out. The order of the file's rows does not matter."""
    points, texts = read_numbers(path, ("x", "y"), TASK_COLUMN)
    tidied = {name: " ".join(normalize("NFKC", name).split()) for name in set(texts["task"])}
    names = sorted(set(tidied.values()))
    places = {name: number for number, name in enumerate(names)}
    numbers = {name: places[tidy] for name, tidy in tidied.items()}
    owners = np.array([numbers[name] for name in texts["task"]], np.int64)
    series = Series(points[np.lexsort((*points.T[::-1], owners))], np.bincount(owners))
    single = [names[number] for number in np.flatnonzero(series.sizes < 2)]
    series = series.subset(series.sizes >= 2)
    if len(series.sizes) < 3:
        raise InputError(
            f"{path} has {counted(len(series.sizes), 'task')} of two or more points, but training, "
            "validation and test need one each; give each series its own name in the task column."
        )
    notes = [f"Skipped {counted(len(single), 'task')} of one point: {some_of(single, 10)}."]
    return series, [*notes * bool(single), *_possible_leaks(series, names)]


def _possible_leaks(series: Series, names: list[str]) -> Iterator[str]:
    is_repeat = np.count_nonzero(np.diff(series.points, axis=0), axis=1) == 0
    is_repeat[np.cumsum(series.sizes)[:-1] - 1] = False  # between two tasks
    if repeats := int(is_repeat.sum()):
        yield (
            f"An earlier row is repeated in {counted(repeats, 'row')}. Delete any that is no new "
            "measurement, or it may be predicted from its own copy."
        )
    spellings = Counter(map(_spelling, names))
    if alike := [name for name in names if spellings[_spelling(name)] > 1]:
        yield f"These are taken as different tasks, though they look alike: {some_of(alike, 6)}."


def _spelling(name: str) -> str:
    return name.casefold().removesuffix(".0")


def split_series(series: Series, seed: int) -> dict[str, Series]:
    """By task, never by point."""
    count = len(series.sizes)
    held_out = max(1, round(_HELD_OUT_SHARE * count))
    part = np.minimum(stream(seed, "series split").permutation(count) // held_out, 2)
    splits = {name: series.subset(part == n) for n, name in enumerate(("test", "val", "train"))}
    for name, spread in zip("xy", np.ptp(splits["train"].points, axis=0), strict=True):
        if not spread:
            raise InputError(f"Every {name} of the training tasks is the same; check that column.")
    return splits
