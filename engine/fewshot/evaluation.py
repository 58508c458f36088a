"""Accuracy over episodes of held-out classes. Every query counts, and none is cleansed."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dialtui.data.images import Rows, Split
from dialtui.engine.contract import Diverged, Pulse
from dialtui.engine.fewshot.learner import Predictor
from dialtui.engine.fewshot.pool import Pool
from dialtui.engine.fewshot.sampler import Sampler
from dialtui.engine.fewshot.support_noise import spoil
from dialtui.engine.hardware import Hardware
from dialtui.spec.schema import RunSpec
from dialtui.streams import stream

# Numbers in one batch: what stays in a CPU's cache, and what fills a GPU.
_BATCH_NUMBERS = {"cpu": 400_000, "cuda": 20_000_000}
_EPISODES_A_DRAW = 1000


@dataclass(frozen=True)
class Episodes:
    support: Rows  # [episode, way, shot]
    queries: Rows  # [episode, query], shuffled so that a place says nothing of the class
    answers: Rows  # [episode, query]


class Examiner:
    """Sets the same episodes each time, for every method under one seed."""

    def __init__(self, spec: RunSpec, split: Split, name: str, count: int, hardware: Hardware):
        self._spec, self._name, self._count = spec, name, count
        self._pool, self._sampler = Pool(split.images, hardware), Sampler(split.labels)
        self._labels = split.labels
        self._budget = _BATCH_NUMBERS[hardware.device.type]
        self._image_numbers = 3 * split.images.side**2

    def episodes(self, shots: int) -> Iterator[Episodes]:
        ways, queries = self._spec.eval.ways, self._spec.eval.queries
        for first in range(0, self._count, _EPISODES_A_DRAW):
            random = stream(self._spec.seed, f"{self._name} episodes of {shots} shots", first)
            count = min(_EPISODES_A_DRAW, self._count - first)
            rows = self._sampler.episodes(random, (count,), ways, shots + queries)
            order = random.permuted(np.tile(np.arange(ways * queries), (count, 1)), axis=1)
            asked = np.take_along_axis(rows[..., shots:].reshape(count, -1), order, 1)
            support = spoil(rows[..., :shots], self._labels, self._spec.eval, random)
            yield Episodes(support, asked, order // queries)

    def accuracies(self, predictor: Predictor, pulse: Pulse) -> dict[int, NDArray[np.float64]]:
        """For each number of shots, each episode's accuracy in percent."""
        used = np.zeros(len(self._pool), bool)
        for shots in self._spec.eval.shots:
            for episodes in self.episodes(shots):
                used[episodes.support] = used[episodes.queries] = True
        encoded, places = self.encode(predictor, np.flatnonzero(used), pulse), used.cumsum() - 1

        def gather(rows: Rows) -> Tensor:
            chosen = torch.from_numpy(places[rows.ravel()]).to(encoded.device)
            return encoded.index_select(0, chosen).unflatten(0, rows.shape)

        def score(episodes: Episodes) -> Iterator[NDArray[np.float64]]:
            numbers = (episodes.support[0].size + episodes.queries[0].size) * encoded[0].numel()
            size = max(1, 4 * self._budget // numbers)
            for start in range(0, len(episodes.answers), size):
                pulse()
                part = slice(start, start + size)
                scores = predictor(gather(episodes.support[part]), gather(episodes.queries[part]))
                if not scores.isfinite().all():
                    raise Diverged(f"Diverged: the scores of {self._name} episodes are not finite")
                yield 100 * (scores.argmax(-1).cpu().numpy() == episodes.answers[part]).mean(1)

        return {
            shots: np.concatenate([part for drawn in self.episodes(shots) for part in score(drawn)])
            for shots in self._spec.eval.shots
        }

    def encode(self, predictor: Predictor, rows: Rows, pulse: Pulse) -> Tensor:
        size = max(1, self._budget // self._image_numbers)
        for start in range(0, len(rows), size):
            pulse()
            part = predictor.encode(self._pool.take(rows[start : start + size]))
            if start == 0:
                encoded = part.new_empty((len(rows), *part.shape[1:]))
            encoded[start : start + size] = part
        return encoded
