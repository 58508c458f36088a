"""Sets of tasks on the host, and how a step's points are taken from them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from dialtui.data.images import Rows
from dialtui.data.regression.families import Values, draw_functions
from dialtui.data.regression.noise import unit_noise
from dialtui.data.regression.series import Series
from dialtui.engine.contract import Columns
from dialtui.engine.regression.process import Points
from dialtui.spec.regression import NoiseKind, Tasks


@dataclass(frozen=True, eq=False)
class TaskSet:
    settings: Tasks
    x: Values  # [point], task after task
    y: Values
    sizes: Rows

    @classmethod
    def generated(cls, settings: Tasks, count: int, random: np.random.Generator) -> Self:
        points = settings.context + settings.targets
        x = 2 * random.random((count, points), np.float32) - 1
        y = draw_functions(settings, x, random)
        return cls(settings, x.ravel(), y.ravel(), np.full(count, points))

    @classmethod
    def of_series(cls, settings: Tasks, series: Series, scale: NDArray[np.float64]) -> Self:
        x, y = ((series.points - scale[0]) / scale[1]).T.astype(np.float32, order="C")
        return cls(settings, x, y, series.sizes)

    def __len__(self) -> int:
        return len(self.sizes)

    def noisy(self, kind: NoiseKind, levels: Values | float, random: np.random.Generator) -> Self:
        """With a level for each task, or one for all."""
        noise = unit_noise(kind, self.y.shape, random)
        noise *= levels if isinstance(levels, float) else np.repeat(levels, self.sizes)
        return replace(self, y=self.y + noise)

    def take(self, rows: Rows, random: np.random.Generator, fewest: int | None = None) -> Columns:
        """x, y and present [*rows.shape, context + targets]. With `fewest`, contexts vary."""
        settings = self.settings
        slots = np.arange(settings.context + settings.targets)
        usable = np.minimum(self.sizes[rows], len(slots))[..., None]
        known = np.clip(np.round(usable * settings.context / len(slots)), 1, usable - 1).astype(int)
        if fewest is not None:
            known = random.integers(np.minimum(fewest, known), known + 1)
        is_context = slots < settings.context
        turns = np.where(is_context, slots, slots - settings.context + known)
        present = turns < np.where(is_context, known, usable)
        if not settings.file:  # a generated task keeps its context and its targets
            x, y = (values.reshape(len(self), -1)[rows] for values in (self.x, self.y))
            return {"x": x, "y": y, "present": present}
        places = np.take_along_axis(self._shuffled(rows, len(slots), random), turns * present, -1)
        return {"x": self.x[places], "y": self.y[places] * present, "present": present}

    def _shuffled(self, rows: Rows, count: int, random: np.random.Generator) -> Rows:
        """Distinct points of each task in random order: all, or one from each of `count` strata."""
        edges = np.arange(count + 1) * self.sizes[rows][..., None] // count
        widths = np.diff(edges)
        picks = edges[..., :-1] + (random.random(widths.shape) * widths).astype(int)
        order = np.argsort(random.random(widths.shape) + (widths == 0))
        starts = np.cumsum(self.sizes) - self.sizes
        return starts[rows][..., None] + np.take_along_axis(picks, order, -1)


def context_and_targets(batch: Mapping[str, Tensor], settings: Tasks) -> tuple[Points, Points]:
    parts = (batch[name].split((settings.context, settings.targets), 1) for name in Points._fields)
    context, targets = zip(*parts, strict=True)
    return Points(*context), Points(*targets)
