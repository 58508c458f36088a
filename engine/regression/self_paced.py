"""Self-paced training of a Neural Process.

Once an epoch, every task is scored with the current model, and a growing share of them is kept.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dialtui.data.images import Rows
from dialtui.data.regression.inputs import RegressionInputs
from dialtui.engine.adam import Adam
from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Columns, Draws, Method, Outputs
from dialtui.engine.hardware import Hardware
from dialtui.engine.muon import Muon
from dialtui.engine.regression.predictor import Predictor, build_process
from dialtui.engine.regression.tasks import TaskSet, context_and_targets
from dialtui.spec.pacing import Epoch
from dialtui.streams import stream


class SelfPaced(Method):
    ranking: Tensor  # all tasks, those to be kept first
    scale: Tensor  # [(mean, deviation, least, most), (x, y)], so `predict` needs no other file

    def __init__(self, inputs: RegressionInputs, tasks: TaskSet, hardware: Hardware) -> None:
        super().__init__(inputs.spec)
        self._tasks, self._pacing, self._hardware = tasks, inputs.pacing, hardware
        self._origin, model = self.spec.train.first_step, self.spec.model
        self._fewest = self.spec.tasks.fewest_shown
        self._order: tuple[Epoch, Rows] | None = None
        self.pauses = [epoch.first - self._origin for epoch in self._pacing.growing]
        self.net = build_process(model)
        self.optimiser = (Muon if model.optimiser == "muon" else Adam)(
            self.net.parameters(), weight_decay=model.weight_decay, decoupled=True, clip=model.clip
        )
        standard = np.array([[tasks.x.min(), tasks.y.min()], [tasks.x.max(), tasks.y.max()]])
        scale = np.vstack([inputs.scale, standard * inputs.scale[1] + inputs.scale[0]])
        self.register_buffer("ranking", torch.arange(len(tasks), dtype=torch.int32))
        self.register_buffer("scale", torch.from_numpy(scale))

    def between(self, step: int) -> None:
        if step not in self.pauses:
            return
        random = stream(self.spec.seed, "ranking", self._origin + step)
        match self.spec.curriculum.order:
            case "easy-first":
                ranking = np.argsort(self.task_losses(random), kind="stable")
            case "hard-first":
                ranking = np.argsort(-self.task_losses(random), kind="stable")
            case _:
                ranking = random.permutation(len(self._tasks))
        self.ranking.copy_(torch.from_numpy(ranking))
        self._order = None

    @torch.no_grad()
    def task_losses(self, random: np.random.Generator) -> NDArray[np.float32]:
        """The training loss of every task, with z at its mean."""
        losses, size, device = [], self._hardware.tasks_at_once, self._hardware.device
        for first in range(0, len(self._tasks), size):
            rows = np.arange(first, min(first + size, len(self._tasks)))
            taken = self._tasks.take(rows, random)
            batch = {name: torch.from_numpy(part).to(device) for name, part in taken.items()}
            batch["normal"] = torch.zeros(1, len(rows), self.net.latent, device=device)
            losses.append(self._losses(batch)["total"])
        return torch.cat(losses).cpu().numpy()

    def draw(self, block: Block) -> Draws:
        steps = block.origin + block.first + np.arange(BLOCK_STEPS)
        rows = np.stack([self._rows(step) for step in steps.tolist()])
        kept = [self._pacing.epoch_at(step).kept / len(self._tasks) for step in steps.tolist()]
        shape = (BLOCK_STEPS, 1, self.spec.tasks.batch, self.net.latent)
        points: Columns = self._tasks.take(rows, block.random("points"), self._fewest)
        return {
            **super().draw(block),
            **points,
            "rows": rows,
            "kept": np.array(kept, np.float32),
            "normal": block.random("latent").standard_normal(shape, np.float32),
        }

    def step(self, batch: Batch) -> Outputs:
        losses = {name: loss.mean() for name, loss in self._losses(batch).items()}
        self.optimiser.descend(losses["total"], batch["lr"])
        series = {f"loss/{name}": loss for name, loss in losses.items()}
        return series | {"pacing/kept": batch["kept"], "task/rows": batch["rows"]}

    def predictor(self) -> Predictor:
        return Predictor(self.net, self._hardware)

    def _losses(self, batch: Batch) -> dict[str, Tensor]:
        with self._hardware.autocast():
            return self.net.losses(*context_and_targets(batch, self.spec.tasks), batch["normal"])

    def _rows(self, step: int) -> Rows:
        """An epoch is one shuffled pass over the kept tasks. Its last batch wraps round."""
        epoch, batch = self._pacing.epoch_at(step), self.spec.tasks.batch
        if self._order is None or self._order[0] != epoch:
            kept = np.sort(self.ranking[: epoch.kept].cpu().numpy())
            self._order = epoch, stream(self.spec.seed, "epochs", epoch.number).permutation(kept)
        return self._order[1][((step - epoch.first) * batch + np.arange(batch)) % epoch.kept]
