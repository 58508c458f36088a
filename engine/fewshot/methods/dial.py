"""Domain-Invariant Auxiliary Learning: Algorithm 1 of the DIAL paper.

Cleansing drops likely wrong labels, unlabelled auxiliary tasks make up for the lost data, and a
critic keeps the features of the two kinds of image alike.
"""

import numpy as np
import torch
from torch import Tensor

from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Draws, Outputs
from dialtui.engine.fewshot.cleansing import Cleansing
from dialtui.engine.fewshot.critic import Critic
from dialtui.engine.fewshot.episodic import Supplies, per_query
from dialtui.engine.fewshot.tasks import query_losses


def objective(
    primary: Tensor, auxiliary: Tensor, distance: Tensor, alpha1: float, alpha2: float
) -> Tensor:
    """Eq. 5."""
    return alpha1 * primary + (1 - alpha1) * auxiliary + alpha2 * distance


class Dial(Cleansing):
    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        self.critic = Critic(self.net.width, self.settings.critic_lr, self.settings.critic_penalty)

    def draw(self, block: Block) -> Draws:
        episode, settings = self.spec.episode, self.settings
        primary = episode.tasks * (episode.shots + episode.queries)
        points = episode.ways * max(primary, settings.auxiliary_tasks)
        shape = (BLOCK_STEPS, settings.critic_steps, 2, points)
        return super().draw(block) | {"critic": block.random("critic").random(shape, np.float32)}

    def step(self, batch: Batch) -> Outputs:
        logits, features = self.learner(self.net, *self.tasks(batch))
        losses = query_losses(logits[0])
        kept = self.cleanse("primary", losses, batch)
        primary_loss = self.loss(losses, kept)
        if not self.settings.uses_auxiliary:  # α1 = 1 and α2 = 0
            self.optimiser.descend(primary_loss, batch["lr"])
            return {"loss/total": primary_loss, **per_query(batch, losses, kept)}
        view_losses = query_losses(logits[1])
        auxiliary_loss = self.loss(view_losses, self.cleanse("auxiliary", view_losses, batch))

        # The critic reads no view, or it would learn to spot augmentation.
        (support, queries), (originals, _) = features()
        primary = torch.cat([support.flatten(0, -2), queries.flatten(0, -2)])
        auxiliary = originals.flatten(0, -2)
        distance = self.critic.estimate(primary, auxiliary)

        alpha1, alpha2 = self.settings.alpha1, self.settings.alpha2
        loss = objective(primary_loss, auxiliary_loss, distance, alpha1, alpha2)
        self.optimiser.descend(loss, batch["lr"])
        slope = self.critic.update(primary, auxiliary, batch["critic"])
        return {
            "loss/total": loss,
            "loss/primary": primary_loss,
            "loss/auxiliary": auxiliary_loss,
            "critic/estimate": distance,
            "critic/gradient_norm": slope,
            **per_query(batch, losses, kept),
        }
