"""A regression run's mean and spread at new places, from a few points of a new series."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialtui.data.regression.series import TASK_COLUMN
from dialtui.data.tables import read_numbers
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of
from dialtui.processes import ask_module
from dialtui.runs.folder import Run
from dialtui.spec.regression import Tasks

MOST_SUPPORT = 20_000  # points of one series; attention is quadratic in them


@dataclass(frozen=True)
class Curves:
    header: list[str]
    rows: list[list[Any]]  # in the order of the queries
    notes: list[str]


def predict_curves(run: Run, support_path: Path, query_path: Path) -> Curves:
    """Several series at once are told apart by a task column in both files."""
    support, known_texts = read_numbers(support_path, ("x", "y"), optional=TASK_COLUMN)
    queries, asked_texts = read_numbers(query_path, ("x",), optional=TASK_COLUMN)
    known, asked = _by_task(known_texts, len(support)), _by_task(asked_texts, len(queries))
    if len(known) == len(asked) == 1 and "" in (*known, *asked):
        known = dict(zip(asked, known.values(), strict=True))
    elif "" in (*known, *asked):
        path = support_path if "" in known else query_path
        raise InputError(f"There are several tasks, so each row of {path} needs a task; add that.")
    if unknown := [name for name in asked if name not in known]:
        raise InputError(f"{support_path} has no points of task {some_of(unknown)}; add some.")
    sizes = [len(known[name]) for name in asked]
    if max(sizes) > MOST_SUPPORT:
        raise InputError(
            f"A series of {max(sizes):,} points is over the limit of {MOST_SUPPORT:,}."
        )

    questions = [
        (support[known[n]].tolist(), queries[rows, 0].tolist()) for n, rows in asked.items()
    ]
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(questions, file)
        file.flush()
        reply = ask_module("dialtui.engine.regression.predict", run.id, file.name)
    table = np.hstack([queries, np.empty((len(queries), 2))])
    table[np.concatenate(list(asked.values())), 1:] = np.concatenate(reply["answers"])
    if not np.isfinite(table).all():
        raise InputError("These values are too far from those of training; check their units.")
    notes = list(_doubts(run.request().spec.tasks, sizes, support, queries, reply["bounds"]))
    if len(asked) == 1:
        return Curves(["x", "mean", "std"], table.tolist(), notes)
    rows = [[*row, name] for row, name in zip(table.tolist(), asked_texts["task"], strict=True)]
    return Curves(["x", "mean", "std", "task"], rows, notes)


def _by_task(texts: dict[str, list[str]], count: int) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    for row, name in enumerate(texts.get("task") or [""] * count):
        rows.setdefault(name, []).append(row)
    return rows


def _doubts(
    tasks: Tasks,
    sizes: list[int],
    support: NDArray[np.float64],
    queries: NDArray[np.float64],
    bounds: list[list[float]],
) -> Iterator[str]:
    if min(sizes) < (fewest := tasks.fewest_shown or tasks.context):
        yield (
            f"The model never trained on fewer than {fewest} points, so with {min(sizes)} "
            "its std may be too small; see tasks.fewest_context."
        )
    given = {"x": np.concatenate([support[:, 0], queries[:, 0]]), "y": support[:, 1]}
    for (name, values), low, high in zip(given.items(), *bounds, strict=True):
        margin = (high - low) / 20
        if outside := int(((values < low - margin) | (values > high + margin)).sum()):
            yield (
                f"{name} is outside the range of training, {low:g} to {high:g}, at "
                f"{counted(outside, 'point')}; predictions that rest on those are guesses."
            )
