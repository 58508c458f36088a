"""How many tasks a curriculum keeps, and when. It follows from the settings alone."""

import math
from bisect import bisect_right
from typing import NamedTuple

from dialtui.spec.regression import Curriculum


class Epoch(NamedTuple):
    number: int
    first: int  # step
    kept: int  # tasks


def kept_share(curriculum: Curriculum, epoch: int) -> float:
    if curriculum.order == "none" or epoch >= curriculum.epochs:
        return 1
    start, progress = curriculum.start, epoch / curriculum.epochs
    return {
        "linear": start + (1 - start) * progress,
        "geometric": start ** (1 - progress),
        "root": math.sqrt(start**2 + (1 - start**2) * progress),
    }[curriculum.growth]


class Pacing:
    def __init__(self, curriculum: Curriculum, tasks: int, batch: int) -> None:
        self._tasks, self._whole_pass = tasks, math.ceil(tasks / batch)
        self.growing: list[Epoch] = []  # the epochs that leave tasks out
        self.end = 0  # the step from which all tasks are kept
        while (share := kept_share(curriculum, len(self.growing))) < 1:
            kept = max(1, round(share * tasks))
            self.growing.append(Epoch(len(self.growing), self.end, kept))
            self.end += math.ceil(kept / batch)

    def epoch_at(self, step: int) -> Epoch:
        if step < self.end:
            return self.growing[bisect_right(self.growing, step, key=lambda e: e.first) - 1]
        passes, into = divmod(step - self.end, self._whole_pass)
        return Epoch(len(self.growing) + passes, step - into, self._tasks)
