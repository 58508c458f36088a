"""events.jsonl: each line is a block of steps as named columns, or the mark of a resume."""

import json
import math
import os
from array import array
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import from_json


class EventWriter:
    def __init__(self, path: Path, step: int) -> None:
        """Whatever the file holds past `step` is superseded."""
        self._file = path.open("ab", buffering=0)
        if self._file.tell():
            self._write(b"\n")  # ends a torn line
            self._append({"resume": step})

    def write(self, steps: Sequence[int], columns: Mapping[str, Sequence[float]]) -> None:
        short = {name: [_short(value) for value in column] for name, column in columns.items()}
        self._append({"step": list(steps), **short})

    def sync(self) -> None:
        os.fsync(self._file.fileno())

    def _append(self, line: dict[str, Any]) -> None:
        self._write(json.dumps(line, separators=(",", ":")).encode() + b"\n")

    def _write(self, content: bytes) -> None:
        while content:  # a disk that fills takes a part, and raises only for the rest
            content = content[self._file.write(content) :]


def _short(value: float) -> float | None:
    return float(f"{value:.5g}") if math.isfinite(value) else None


@dataclass
class Series:
    steps: "array[int]" = field(default_factory=lambda: array("q"))
    values: "array[float]" = field(default_factory=lambda: array("d"))  # NaN where undefined

    def cut(self, step: int) -> None:
        """Forget `step` and all after it."""
        start = bisect_left(self.steps, step)
        del self.steps[start:], self.values[start:]


class EventReader:
    """Follows a file as it grows."""

    def __init__(self, path: Path) -> None:
        self.series: dict[str, Series] = {}
        self._path = path
        self._offset = 0
        self._last_line = b""

    def poll(self) -> bool:
        """Read what is new, and say whether there was any."""
        before = (self._offset, self._last_line)
        try:
            with self._path.open("rb") as file:
                file.seek(self._offset - len(self._last_line))
                if file.read(len(self._last_line)) != self._last_line:
                    self._forget()  # the run was deleted and started again
                    file.seek(0)
                for line in file:
                    if not line.endswith(b"\n"):
                        break
                    self._offset, self._last_line = self._offset + len(line), line
                    self._take(line)
        except FileNotFoundError:
            self._forget()
        return (self._offset, self._last_line) != before

    def _forget(self) -> None:
        self.series, self._offset, self._last_line = {}, 0, b""

    def _take(self, line: bytes) -> None:
        try:
            columns = from_json(line)  # twice as quick as json, which tells on a long run
        except ValueError:  # torn by a kill
            return
        if "resume" in columns:
            for series in self.series.values():
                series.cut(columns["resume"] + 1)
            return
        steps = array("q", columns.pop("step"))
        for name, values in columns.items():
            series = self.series.get(name) or self.series.setdefault(name, Series())
            if series.steps and series.steps[-1] >= steps[0]:
                series.cut(steps[0])
            series.steps.extend(steps)
            try:
                series.values.fromlist(values)
            except TypeError:
                series.values.fromlist([math.nan if value is None else value for value in values])
