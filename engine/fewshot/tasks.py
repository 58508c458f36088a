"""The two kinds of training task. A method sees the given labels, and never the true ones."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from torch import Tensor

from dialtui.data.images import Rows
from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Draws
from dialtui.engine.fewshot.pool import Pool
from dialtui.engine.fewshot.sampler import Sampler, distinct
from dialtui.engine.fewshot.views import draw_views, make_views
from dialtui.spec.schema import RunSpec


class Tasks(NamedTuple):
    """A group of tasks of one shape. Images are [side, side, 3], in 0..255."""

    support: Tensor  # [task, way, shot, *image]
    queries: Tensor  # [task, query, *image]


def query_labels(logits: Tensor) -> Tensor:
    """[task, query]. In training, a task's queries lie class after class."""
    tasks, queries, ways = logits.shape
    return (torch.arange(queries, device=logits.device) // (queries // ways)).expand(tasks, -1)


def query_losses(logits: Tensor, labels: Tensor | None = None) -> Tensor:
    """Cross-entropy [task, query], of logits [task, query, way]."""
    labels = query_labels(logits) if labels is None else labels
    return F.cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none").view(
        labels.shape
    )


def noise_step(block: Block) -> int:
    """A ramp moves on between blocks, and the last block has all the noise that the run gets."""
    is_last = block.first + BLOCK_STEPS >= block.total
    return block.origin + (block.total if is_last else block.first)


class PrimaryTasks:
    def __init__(self, spec: RunSpec, pool: Pool, labels_at: Callable[[int], Rows]) -> None:
        self.pool, self._spec, self._labels_at = pool, spec, labels_at
        self._labels = labels_at(0)
        self._sampler = Sampler(self._labels)

    def labels(self, block: Block) -> Rows:
        """The given label of each image in the pool."""
        return self._labels_at(noise_step(block))

    def draw(self, block: Block) -> Draws:
        episode, labels = self._spec.episode, self.labels(block)
        if not np.array_equal(labels, self._labels):
            self._labels, self._sampler = labels, Sampler(labels)
        rows = self._sampler.episodes(
            block.random("primary tasks"),
            (BLOCK_STEPS, episode.tasks),
            episode.ways,
            episode.shots + episode.queries,
        )
        queries = rows[..., episode.shots :].reshape(BLOCK_STEPS, episode.tasks, -1)
        draws: Draws = {"primary": self.pool.per_step(rows), "query_rows": queries}
        if self._spec.method.augments_primary:
            random = block.random("primary views")
            draws["primary_views"] = draw_views(random, rows.shape, self._spec.views)
        return draws

    def tasks(self, batch: Batch) -> Tasks:
        images, shots = batch["primary"], self._spec.episode.shots
        if self._spec.method.augments_primary:
            images = make_views(images, batch["primary_views"])
        return Tasks(images[:, :, :shots], images[:, :, shots:].flatten(1, 2))


@dataclass(frozen=True)
class AuxiliaryTasks:
    """Each unlabelled image is a class of its own, and its views are the queries."""

    spec: RunSpec
    pool: Pool

    def draw(self, block: Block) -> Draws:
        random, spec = block.random("auxiliary tasks"), self.spec
        sizes = np.full((BLOCK_STEPS, spec.method.auxiliary_tasks), len(self.pool))
        rows = distinct(random, sizes, spec.episode.ways)
        views = draw_views(random, (*rows.shape, spec.views.count), spec.views)
        return {"auxiliary": self.pool.per_step(rows), "views": views}

    def tasks(self, batch: Batch) -> Tasks:
        support = batch["auxiliary"][:, :, None]
        copies = support.expand(-1, -1, self.spec.views.count, -1, -1, -1)
        return Tasks(support, make_views(copies, batch["views"]).flatten(1, 2))

    def picture(self) -> NDArray[np.uint8]:
        """The first task: a row for each image, which is followed by its views."""
        draws = self.draw(Block(self.spec.seed, 0, 1))
        images = draws["auxiliary"][0].cpu()
        support, views = self.tasks({"auxiliary": images, "views": torch.tensor(draws["views"][0])})
        tiles = torch.cat([support[0], views[0].unflatten(0, (len(support[0]), -1))], 1)
        return tiles.transpose(1, 2).flatten(2, 3).flatten(0, 1).byte().numpy()
