"""Random functions, many at once."""

import numpy as np
from numpy.typing import NDArray

from dialtui.spec.regression import Tasks

Values = NDArray[np.float32]

# Keeps a kernel matrix positive definite. It is noise of 0.001, which the limit allows for.
JITTER = 1e-6
_KERNEL_NUMBERS = 200_000  # at once, to stay in the cache


def draw_functions(tasks: Tasks, x: Values, random: np.random.Generator) -> Values:
    """A new function for each row of x [task, point], and its values there."""
    if tasks.family == "fourier":
        return _fourier(tasks, x, random)
    normal = random.standard_normal((*x.shape, 1))
    size = max(1, _KERNEL_NUMBERS // x.shape[1] ** 2)
    parts = [
        np.linalg.cholesky(kernel(tasks, x[at : at + size])) @ normal[at : at + size]
        for at in range(0, len(x), size)
    ]
    return np.concatenate(parts)[..., 0].astype(np.float32)


def term_scales(tasks: Tasks) -> NDArray[np.float64]:
    """Term k's amplitude is u_k times this. The constant term is halved."""
    scales = np.arange(1, tasks.terms + 1) / (tasks.terms - 1)
    scales[0] /= 2
    return scales


def kernel(tasks: Tasks, x: Values) -> NDArray[np.float64]:
    """[task, point, point]"""
    scaled = x.astype(np.float64) / tasks.lengthscale
    apart = np.abs(scaled[:, :, None] - scaled[:, None])
    if tasks.family == "rbf":
        matrix = np.exp(-0.5 * apart**2)
    else:
        apart *= np.sqrt(5)
        matrix = (1 + apart * (1 + apart / 3)) * np.exp(-apart)
    return matrix + JITTER * np.eye(x.shape[1])


def _fourier(tasks: Tasks, x: Values, random: np.random.Generator) -> Values:
    def uniform(low: float, high: float, *shape: int) -> Values:
        return random.uniform(low, high, (*shape, len(x), 1)).astype(np.float32)

    amplitudes = uniform(-1, 2 * tasks.amplitude - 1, tasks.terms)
    amplitudes *= term_scales(tasks)[:, None, None]
    shift, phases = uniform(0, np.pi), uniform(0, np.pi, tasks.terms)
    period = uniform(tasks.period - tasks.period_spread, tasks.period + tasks.period_spread)
    values = amplitudes[0]
    for k in range(1, tasks.terms):
        values = values + amplitudes[k] * np.cos((2 * np.pi * k * (x - shift) - phases[k]) / period)
    return values
