"""The best possible predictor of generated tasks, which is told the family and the noise level."""

import math
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from dialtui.data.regression.families import JITTER, kernel, term_scales
from dialtui.engine.regression.process import Gaussians
from dialtui.spec.regression import Tasks

_PERIODS = 101  # for the default tasks; sharper posteriors and wider ranges get more
_MOST_PERIODS = 5001
_DEFAULT_SPAN = 1 / 0.8 - 1 / 1.2  # of frequencies
_LEFT_OUT = 1e-7  # a period of less posterior weight is not worth mixing in
_POINTS_A_TERM = 8  # with fewer, the prior matters, and the true one beats its Gaussian stand-in
_NUMBERS = 1_000_000  # at once

Mixture = tuple[Gaussians, Tensor]  # with its log weights [component, task, 1]


def has_limit(tasks: Tasks) -> bool:
    is_near_exact = tasks.family != "fourier" or tasks.context >= _POINTS_A_TERM * tasks.terms
    return not tasks.file and tasks.test_noise_kind == "gaussian" and is_near_exact


def posteriors(
    tasks: Tasks, x: Tensor, known: Tensor, levels: Sequence[float]
) -> Iterator[tuple[slice, list[Mixture]]]:
    """For some tasks at a time, the prediction at each level.

    x is [task, context + targets], and known the context's values [level, task, context].
    """
    is_fourier = tasks.family == "fourier"
    width = len(_periods(tasks)[0]) * 2 * tasks.terms if is_fourier else x.shape[1]
    size = max(1, _NUMBERS // (width * x.shape[1]))
    for first in range(0, len(x), size):
        part = slice(first, first + size)
        solve = _fourier if is_fourier else _gaussian_process
        yield part, list(solve(tasks, x[part].double(), known[:, part].double(), levels))


def _gaussian_process(
    tasks: Tasks, x: Tensor, known: Tensor, levels: Sequence[float]
) -> Iterator[Mixture]:
    matrix, count = torch.from_numpy(kernel(tasks, x.numpy())), known.shape[-1]
    for y, level in zip(known, levels, strict=True):
        root = torch.linalg.cholesky(matrix[:, :count, :count] + level**2 * torch.eye(count))
        sides = torch.cat([y[..., None], matrix[:, :count, count:]], -1)
        white = torch.linalg.solve_triangular(root, sides, upper=False)
        mean = (white[..., :1] * white[..., 1:]).sum(1)
        variance = 1 + JITTER + level**2 - white[..., 1:].square().sum(1)
        yield Gaussians(mean[None], variance.sqrt()[None]), torch.zeros(1, len(x), 1)


def _fourier(tasks: Tasks, x: Tensor, known: Tensor, levels: Sequence[float]) -> Iterator[Mixture]:
    """Given its period, a function is linear in a basis: Bayesian regression, mixed by evidence."""
    (frequencies, log_prior), count = _periods(tasks), known.shape[-1]
    offset, deviations = _prior(tasks)
    basis = _basis(
        x[:, None, :count] * frequencies[:, None], deviations
    )  # [task, period, b, point]
    gram = basis @ basis.mT
    products = (basis.flatten(1, 2) @ (known - offset).permute(1, 2, 0)).view(*gram.shape[:3], -1)
    rows = torch.arange(len(x))[:, None]
    for product, level in zip(products.split(1, -1), levels, strict=True):
        root = torch.linalg.cholesky(gram / level**2 + torch.eye(len(deviations)))
        white = torch.linalg.solve_triangular(root, product / level**2, upper=False)
        evidence = white.square().sum((2, 3)) / 2 - root.diagonal(0, 2, 3).log().sum(2) + log_prior
        evidence, best = evidence.topk(int((evidence.softmax(1) >= _LEFT_OUT).sum(1).max()))
        asked = _basis(x[:, None, count:] * frequencies[best, None], deviations)
        asked = torch.linalg.inv(root[rows, best]) @ asked
        mean = offset + (white[rows, best] * asked).sum(2)
        std = (level**2 + asked.square().sum(2)).sqrt()
        weights = evidence.log_softmax(1).T[..., None]
        yield Gaussians(mean.transpose(0, 1), std.transpose(0, 1)), weights


def _basis(angles: Tensor, deviations: Tensor) -> Tensor:
    """1, cos kθ and sin kθ along a new last axis but one, scaled so that the prior is N(0, I)."""
    waves = [torch.ones_like(angles)]
    for k in range(1, len(deviations) // 2 + 1):
        waves += [(k * angles).cos_(), (k * angles).sin_()]
    return torch.stack(waves, -2).mul_(deviations[:, None])


def _prior(tasks: Tasks) -> tuple[float, Tensor]:
    """The constant's mean, and each coefficient's deviation. Phases are as good as uniform."""
    scales = term_scales(tasks).tolist()
    mean, variance = tasks.amplitude - 1, tasks.amplitude**2 / 3  # of U(-1, 2A - 1)
    waves = [scale * math.sqrt((mean**2 + variance) / 2) for scale in scales[1:] for _ in "cs"]
    return scales[0] * mean, torch.tensor([scales[0] * math.sqrt(variance), *waves]).double()


def _periods(tasks: Tasks) -> tuple[Tensor, Tensor]:
    """Evenly spaced angular frequencies, and the log prior of each: periods are uniform."""
    low, high = 1 / (tasks.period + tasks.period_spread), 1 / (tasks.period - tasks.period_spread)
    sharpness = (tasks.terms - 1) * max(1, tasks.amplitude)
    count = min(_MOST_PERIODS, max(1, round(_PERIODS * sharpness * (high - low) / _DEFAULT_SPAN)))
    frequencies = low + (high - low) * (torch.arange(count).double() + 0.5) / count
    return math.tau * frequencies, -2 * frequencies.log()
