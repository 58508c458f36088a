"""MixUp (Zhang et al., 2017): blend a task's queries, and their losses, with a shuffle."""

import numpy as np
import torch
from torch import Tensor

from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Draws, Outputs
from dialtui.engine.fewshot.episodic import Episodic
from dialtui.engine.fewshot.tasks import Tasks, query_labels, query_losses


def blend(queries: Tensor, partners: Tensor, share: Tensor) -> Tensor:
    """Each query [task, query, *image] keeps its task's `share`, and its partner gives the rest."""
    tasks = torch.arange(len(queries), device=queries.device)[:, None]
    queries = queries.float()
    return queries[tasks, partners].lerp(queries, share.view(-1, 1, 1, 1, 1))


def blended_loss(logits: Tensor, partners: Tensor, share: Tensor) -> Tensor:
    partner_losses = query_losses(logits, query_labels(logits).gather(1, partners))
    return partner_losses.lerp(query_losses(logits), share[:, None]).mean()


class MixUp(Episodic):
    def draw(self, block: Block) -> Draws:
        random, episode, beta = block.random("mixup"), self.spec.episode, self.settings.mixup_beta
        shape = (BLOCK_STEPS, episode.tasks)
        places = np.tile(np.arange(episode.ways * episode.queries), (*shape, 1))
        return super().draw(block) | {
            "partners": random.permuted(places, axis=-1),
            "share": random.beta(beta, beta, shape).astype(np.float32),
        }

    def step(self, batch: Batch) -> Outputs:
        ((support, queries),) = self.tasks(batch)
        blended = Tasks(support, blend(queries, batch["partners"], batch["share"]))
        (logits,), _ = self.learner(self.net, blended)
        loss = blended_loss(logits, batch["partners"], batch["share"])
        self.optimiser.descend(loss, batch["lr"])
        return {"loss/total": loss}
