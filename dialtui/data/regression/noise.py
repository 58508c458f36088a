"""Noise on the values of regression tasks."""

import math

import numpy as np

from dialtui.data.regression.families import Values
from dialtui.spec.regression import NoiseKind, Tasks
from dialtui.streams import stream

_FREEDOM = 3
_OUTLIER_SHARE = 0.1


def unit_noise(kind: NoiseKind, shape: tuple[int, ...], random: np.random.Generator) -> Values:
    """Every kind has variance 1, so that a level means the same for all."""
    if kind == "student-t":
        return (random.standard_t(_FREEDOM, shape) * math.sqrt(1 - 2 / _FREEDOM)).astype(np.float32)
    noise = random.standard_normal(shape, np.float32)
    if kind == "outliers":
        noise *= (random.random(shape, np.float32) < _OUTLIER_SHARE) / math.sqrt(_OUTLIER_SHARE)
    return noise


def noisy_count(tasks: Tasks, count: int) -> int:
    return math.floor(tasks.noisy_share * count + 0.5 + 1e-9) if tasks.noise else 0


def noise_levels(tasks: Tasks, count: int, seed: int, split: str) -> Values:
    """Each task's s, which is 0 for a clean one. A larger share keeps a smaller one's tasks."""
    random = stream(seed, f"{split} noise levels")
    is_noisy = random.permutation(count) < noisy_count(tasks, count)
    least = tasks.noise if tasks.least_noise is None else tasks.least_noise
    return (random.uniform(least, tasks.noise, count) * is_noisy).astype(np.float32)
