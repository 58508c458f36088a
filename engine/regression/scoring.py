"""NLL, RMSE and interval coverage of a model on a set of tasks, and of the limit on the same."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from dialtui.data.images import Rows
from dialtui.engine.contract import Columns, Diverged, Pulse
from dialtui.engine.interval import interval
from dialtui.engine.regression.limit import has_limit, posteriors
from dialtui.engine.regression.predictor import Predictor
from dialtui.engine.regression.process import Gaussians, Points
from dialtui.engine.regression.tasks import context_and_targets
from dialtui.spec.regression import Tasks

COVERAGES = (50, 90, 95)
_FIGURES = ("nll", "rmse", *(f"coverage_{percent}" for percent in COVERAGES))
Tallies = dict[str, Tensor]  # each [task]


class Paper:
    """The same tasks at several levels of noise."""

    def __init__(self, settings: Tasks, rows: Rows, by_level: dict[float, Columns]) -> None:
        self._settings, self._rows = settings, rows  # a short file's tasks are asked again
        self._limits: dict[float, Tallies] | None = None
        self._batches = {
            level: {name: torch.from_numpy(part) for name, part in taken.items()}
            for level, taken in by_level.items()
        }

    def figures(self, predictor: Predictor, level: float, pulse: Pulse) -> dict[str, Any]:
        tallies = self._tallies(predictor, level, pulse)
        own = _figures(tallies) | {"ci95": self._interval(tallies["nll"])}
        own["nll_one_sample"] = float(tallies["nll_one_sample"].mean())
        if self._limits is None:
            self._limits = self._find_limits(pulse)
        limit = self._limits.get(level)
        best = _figures(limit) if limit else dict.fromkeys(_FIGURES)
        gap = self._interval(tallies["nll"] - limit["nll"]) if limit else None
        return own | {f"oracle_{name}": x for name, x in best.items()} | {"gap_ci95": gap}

    def nll(self, predictor: Predictor, level: float, pulse: Pulse) -> float:
        return float(self._tallies(predictor, level, pulse)["nll"].mean())

    def _tallies(self, predictor: Predictor, level: float, pulse: Pulse) -> Tallies:
        device, parts = predictor.hardware.device, []
        size = max(1, predictor.hardware.tasks_at_once // predictor.process.samples)
        for first in range(0, len(self._rows), size):
            pulse()
            batch = {k: v[first : first + size].to(device) for k, v in self._batches[level].items()}
            context, targets = context_and_targets(batch, self._settings)
            predicted = predictor(context, targets.x, first)
            even = predicted.mean.new_full((1, 1, 1), -math.log(len(predicted.mean)))
            parts.append(tally(predicted, even, targets))
        tallies = _joined(parts)
        if not tallies["nll"].isfinite().all():
            raise Diverged("Diverged: the predictions are not finite")
        return tallies

    def _find_limits(self, pulse: Pulse) -> dict[float, Tallies]:
        """Without noise, the best NLL is not finite."""
        settings, levels = self._settings, [level for level in self._batches if level > 0]
        if not (levels and has_limit(settings)):
            return {}
        split = [context_and_targets(self._batches[level], settings) for level in levels]
        known = torch.stack([context.y for context, _ in split])
        parts: list[list[Tallies]] = [[] for _ in levels]
        for rows, mixtures in posteriors(settings, self._batches[levels[0]]["x"], known, levels):
            pulse()
            for found, mixture, (_, targets) in zip(parts, mixtures, split, strict=True):
                found.append(tally(*mixture, Points(*(part[rows] for part in targets))))
        return dict(zip(levels, map(_joined, parts), strict=True))

    def _interval(self, values: Tensor) -> float | None:
        """Over distinct tasks."""
        tasks = np.unique(self._rows, return_inverse=True)[1]
        return interval(np.bincount(tasks, values.numpy()) / np.bincount(tasks))


def tally(predicted: Gaussians, log_weights: Tensor, targets: Points) -> Tallies:
    densities, weights = predicted.log_density(targets.y), log_weights.exp()
    # An interval covers a value whose place in the predicted distribution is central enough.
    below = (weights * torch.special.ndtr((targets.y - predicted.mean) / predicted.std)).sum(0)
    by_target = {
        "nll": -(densities + log_weights).logsumexp(0),
        "nll_one_sample": -(weights * densities).sum(0),
        "squared_error": ((weights * predicted.mean).sum(0) - targets.y).square(),
        **{f"coverage_{p}": (below - 0.5).abs() <= p / 200 for p in COVERAGES},
    }
    return {name: targets.mean(values.double()) for name, values in by_target.items()}


def _joined(parts: Iterable[Tallies]) -> Tallies:
    parts = list(parts)
    return {name: torch.cat([part[name] for part in parts]).cpu() for name in parts[0]}


def _figures(tallies: Tallies) -> dict[str, Any]:
    means = {name: float(values.mean()) for name, values in tallies.items()}
    means["rmse"] = math.sqrt(means["squared_error"])
    return {name: means[name] for name in _FIGURES}
