"""Fast sample re-weighting (Zhang and Pfister, 2021), without its MixUp and relabelling.

A dictionary of trusted images stands in for clean data. A query counts as far as its gradient on
the last layer, here the prototypes, agrees with the dictionary's.
"""

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from dialtui.data.images import Rows
from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Draws, Outputs
from dialtui.engine.fewshot.episodic import Episodic, Supplies, per_query
from dialtui.engine.fewshot.protonet import nearness
from dialtui.engine.fewshot.tasks import Tasks, query_labels, query_losses

SMOOTHING = 0.9


def gradients(prototypes: Tensor, queries: Tensor) -> Tensor:
    """Of each query's loss with respect to the prototypes: [task, query, way, width]."""
    logits = nearness(prototypes, queries)
    ways = torch.arange(logits.shape[-1], device=logits.device)
    error = logits.softmax(-1) - (query_labels(logits)[..., None] == ways).float()
    return 2 * error[..., None] * (queries[:, :, None] - prototypes[:, None])


def reweigh(
    prototypes: Tensor, queries: Tensor, trusted: Tensor, trial_lr: float
) -> tuple[Tensor, Tensor]:
    """Each query's weight, summing to 1 in a task, and its loss's fall in the trial step."""
    own = gradients(prototypes, queries)
    trial = prototypes - trial_lr * own.mean(1)
    agreement = (own * gradients(trial, trusted).mean(1, keepdim=True)).sum((2, 3))
    gain = query_losses(nearness(prototypes, queries)) - query_losses(nearness(trial, queries))
    return F.normalize(agreement.relu(), p=1, dim=1), gain


def best_of_each_class(scores: NDArray[np.float32], labels: Rows, size: int) -> Rows:
    """[class, size]. A smaller class repeats its images."""
    order = np.lexsort((-scores, labels))
    bounds = np.searchsorted(labels[order], np.arange(labels.max() + 2))
    places = bounds[:-1, None] + np.arange(size) % np.maximum(1, np.diff(bounds))[:, None]
    return order[places]


class Fsr(Episodic):
    gains: Tensor  # each image's running mean
    ranking: Tensor  # the gains at the last refill, which decide the dictionary

    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies)
        self._primary, episode = supplies.primary, self.spec.episode
        images = len(supplies.primary.pool)
        self._epoch = max(1, images // (episode.tasks * episode.ways * episode.queries))
        self.register_buffer("gains", torch.zeros(images))
        self.register_buffer("ranking", torch.rand(images))
        self._dictionary: tuple[Rows, Rows] | None = None  # for which labels, and its rows

    def draw(self, block: Block) -> Draws:
        draws, labels = super().draw(block), self._primary.labels(block)
        size = self.settings.dictionary_size
        if self._dictionary is None or not np.array_equal(self._dictionary[0], labels):
            self._dictionary = labels, best_of_each_class(self.ranking.cpu().numpy(), labels, size)
        classes = labels[draws["query_rows"][..., :: self.spec.episode.queries]]
        picks = block.random("dictionary").integers(size, size=classes.shape)
        return draws | {
            "trusted": self._primary.pool.per_step(self._dictionary[1][classes, picks]),
            "warming": block.progress < self.settings.warm_up,
        }

    def step(self, batch: Batch) -> Outputs:
        ((support, queries),) = self.tasks(batch)
        count = queries.shape[1]
        solved = self.learner(self.net, Tasks(support, torch.cat([queries, batch["trusted"]], 1)))
        losses = query_losses(solved.logits[0][:, :count])
        with torch.no_grad():
            ((support, both),) = solved.features()
            parts = support.mean(2), both[:, :count], both[:, count:]
            weights, gain = reweigh(*parts, self.settings.trial_lr)
            weights = torch.where(batch["warming"], 1 / count, weights)
            rows = batch["query_rows"]
            self.gains[rows] = gain.lerp(self.gains[rows], SMOOTHING)
        loss = (weights * losses).sum(1).mean()
        self.optimiser.descend(loss, batch["lr"])
        return {"loss/total": loss, **per_query(batch, losses, weights > 0)}

    def between(self, step: int) -> None:
        if step and step // self._epoch > (step - BLOCK_STEPS) // self._epoch:
            self.ranking.copy_(self.gains)
            self._dictionary = None
