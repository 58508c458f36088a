"""What the episodic methods share: a learner, its net, an optimiser and a supply of tasks."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from dialtui.data.images import Rows
from dialtui.engine.adam import Adam
from dialtui.engine.contract import Batch, Block, Draws, Method, Outputs
from dialtui.engine.fewshot.learner import Learner, Predictor
from dialtui.engine.fewshot.tasks import AuxiliaryTasks, PrimaryTasks, Tasks
from dialtui.engine.hardware import Hardware
from dialtui.spec.methods import LEARNERS
from dialtui.spec.schema import RunSpec


@dataclass(frozen=True)
class Supplies:
    """All that a method is given."""

    spec: RunSpec
    hardware: Hardware
    primary: PrimaryTasks
    auxiliary: AuxiliaryTasks | None
    is_wrong: Callable[[Rows, Block], NDArray[np.bool_]] | None  # for the oracle control alone


class Episodic(Method):
    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies.spec)
        self.settings = supplies.spec.method
        self.sources = [s for s in (supplies.primary, supplies.auxiliary) if s is not None]
        learner = resolve_name(LEARNERS[self.settings.learner].target)
        self.learner: Learner = learner(supplies.spec, supplies.hardware)
        self.net = self.learner.build()
        self.optimiser = Adam(self.net.parameters())

    def draw(self, block: Block) -> Draws:
        draws = super().draw(block)
        for source in self.sources:
            draws |= source.draw(block)
        return draws

    def tasks(self, batch: Batch) -> list[Tasks]:
        """The primary group, then the auxiliary one if the run has auxiliary data."""
        return [source.tasks(batch) for source in self.sources]

    def predictor(self) -> Predictor:
        return self.learner.predictor(self.net)


def per_query(batch: Batch, losses: Tensor, kept: Tensor | None = None) -> Outputs:
    """The primary queries' losses and fates, from which the mode makes cleansing statistics."""
    outputs = {"query/rows": batch["query_rows"], "query/loss": losses}
    return outputs if kept is None else outputs | {"query/kept": kept}
