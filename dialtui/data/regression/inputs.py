"""Everything that one regression run reads, which is nothing unless it has a file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from dialtui.data.regression.series import Series
from dialtui.phrases import counted
from dialtui.spec.pacing import Pacing
from dialtui.spec.schema import RunSpec


@dataclass(frozen=True, eq=False)
class RegressionInputs:
    spec: RunSpec
    splits: dict[str, Series]  # empty where tasks are generated
    skipped: list[str]

    @property
    def training_tasks(self) -> int:
        return len(self.splits["train"].sizes) if self.splits else self.spec.tasks.count

    @cached_property
    def scale(self) -> NDArray[np.float64]:
        """[(mean, deviation), (x, y)] of the training points."""
        if not self.splits:
            return np.array([[0.0, 0.0], [1.0, 1.0]])
        points = self.splits["train"].points
        return np.stack([points.mean(0), points.std(0)])

    @cached_property
    def pacing(self) -> Pacing:
        return Pacing(self.spec.curriculum, self.training_tasks, self.spec.tasks.batch)

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return {name: series.fingerprint for name, series in self.splits.items()}

    @property
    def notes(self) -> list[str]:
        last = self.spec.train.first_step + self.spec.train.steps
        if last > self.pacing.end or not self.pacing.end:
            return self.skipped
        share = self.pacing.epoch_at(max(0, last - 1)).kept / self.training_tasks
        return [
            *self.skipped,
            f"Too short to finish its pacing: all tasks are kept from step {self.pacing.end:,}, "
            f"but the run ends after {counted(last, 'step')}, with {share:.0%} of them. Raise "
            "train.steps, or lower curriculum.epochs.",
        ]
