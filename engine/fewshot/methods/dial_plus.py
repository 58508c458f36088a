"""DIAL+, our own method: a cosine classifier over all training classes that doubts its labels.

Every image meets every class, so a wrong label stands out far more than in a 5-way episode. The
classifier is then put aside, and new classes are told apart by their mean features.
"""

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from dialtui.data.images import Rows
from dialtui.data.noise.training_set import ABSENT
from dialtui.engine.adam import Adam
from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Draws, Method, Outputs
from dialtui.engine.fewshot.backbones import Backbone
from dialtui.engine.fewshot.episodic import Supplies, per_query
from dialtui.engine.fewshot.label_memory import LabelMemory
from dialtui.engine.fewshot.learner import Predictor
from dialtui.engine.fewshot.prototypes import PROTOTYPES
from dialtui.engine.fewshot.pyramid import Pyramid, PyramidPrototypes
from dialtui.engine.fewshot.views import draw_views, make_views
from dialtui.engine.muon import SphericalMuon
from dialtui.streams import stream

_WEIGHT_DECAY = 0.05
_TYPICAL_IMAGES = 2000  # on which features are centred
_DOUBT_RAMP = 0.15  # of training; before that, the net's doubts say little about the labels


class Cosine(nn.Linear):
    def __init__(self, width: int, classes: int, scale: float) -> None:
        super().__init__(width, classes, bias=False)
        self._scale = scale

    def forward(self, input: Tensor) -> Tensor:
        return self._scale * F.normalize(input) @ F.normalize(self.weight).T


class DialPlus(Method):
    def __init__(self, supplies: Supplies) -> None:
        super().__init__(supplies.spec)
        self.settings, self._primary = supplies.spec.method, supplies.primary
        labels = self._primary.labels(Block(self.spec.seed, 0, self.spec.train.steps))
        classes = int(labels.max()) + 1
        self._batch = min(self.settings.batch, int((labels != ABSENT).sum()))
        self.net = Backbone(self.spec, supplies.hardware)
        widths = self.net.stage_widths
        self.heads = nn.ModuleList(Cosine(w, classes, self.settings.scale) for w in widths[-2:])
        self.memory = LabelMemory(len(labels), classes)
        self.pyramid = Pyramid(self.spec, widths, classes)
        optimiser = SphericalMuon if self.settings.muon and self.settings.reads("muon") else Adam
        self.optimiser = optimiser(self.parameters(), weight_decay=_WEIGHT_DECAY, decoupled=True)

    def draw(self, block: Block) -> Draws:
        labels = self._primary.labels(block)
        rows = self._rows(np.flatnonzero(labels != ABSENT), block)
        trust = np.minimum(1, block.progress / _DOUBT_RAMP + bool(block.origin))
        return super().draw(block) | {
            "images": self._primary.pool.per_step(rows),
            "views": draw_views(block.random("primary views"), rows.shape, self.spec.views),
            "labels": labels[rows],
            "query_rows": rows[:, None],
            "trust": trust.astype(np.float32),
        }

    def step(self, batch: Batch) -> Outputs:
        stages = self.net.stages(make_views(batch["images"], batch["views"]))
        logits, labels = self.heads[-1](stages[-1]), batch["labels"]
        right = self.memory.weigh(batch["query_rows"][0], labels, logits.detach(), batch["trust"])
        losses = given = F.cross_entropy(logits, labels, reduction="none")
        if len(stages) > 1:  # the block before the last learns to classify too
            early = self.heads[0](F.batch_norm(stages[-2], None, None, training=True))
            losses = given + self.settings.deep_loss * F.cross_entropy(
                early, labels, reduction="none"
            )
        # A doubted image gets no other label: the net's own guesses would only confirm themselves.
        loss = (right * losses if self.settings.reweigh else losses).mean()
        self.optimiser.descend(loss, batch["lr"])

        kept = right[None] >= 0.5 if self.settings.reweigh else None
        series = {"loss/total": loss, "cleansing/estimate": self.memory.rate}
        return series | per_query(batch, given[None], kept)

    def settle(self) -> None:
        pool = self._primary.pool
        sample = stream(self.spec.seed, "typical images").permutation(len(pool))[:_TYPICAL_IMAGES]
        parts = np.array_split(sample, -(-len(sample) // self._batch))
        self.pyramid.fit(self.net, map(pool.take, parts), self.heads[-1].get_parameter("weight"))

    def predictor(self) -> Predictor:
        return PyramidPrototypes(self.net, PROTOTYPES[self.spec.eval.prototype], self.pyramid)

    def _rows(self, present: Rows, block: Block) -> Rows:
        """[step, batch]. An epoch is a shuffled pass, without its last few images."""
        steps = block.origin + block.first + np.arange(BLOCK_STEPS)
        epochs, places = np.divmod(steps, max(1, len(present) // self._batch))
        orders = {
            epoch: stream(block.seed, "epochs", epoch).permutation(present)
            for epoch in set(epochs.tolist())
        }
        slots = np.arange(self._batch)
        return np.stack(
            [
                orders[e].take(p * self._batch + slots, mode="wrap")
                for e, p in zip(epochs, places, strict=True)
            ]
        )
