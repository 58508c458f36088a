"""Wrong images in the support sets of validation and test episodes (Liang et al., 2022)."""

import math

import numpy as np

from dialtui.data.images import Rows
from dialtui.spec.schema import Eval


def spoil(support: Rows, labels: Rows, settings: Eval, random: np.random.Generator) -> Rows:
    """Support rows [episode, way, shot], with the same number wrong in every class."""
    episodes, ways, shots = support.shape
    wrong = math.floor(settings.support_noise * shots + 1e-9)
    if not wrong:
        return support
    spoiled = support.copy()
    if settings.support_noise_kind == "outlier":
        inside = labels[support[:, :, 0]]
        redraw = np.ones((episodes, ways, wrong), bool)
        while redraw.any():
            spoiled[..., :wrong][redraw] = random.integers(len(labels), size=redraw.sum())
            redraw = (labels[spoiled[..., :wrong, None]] == inside[:, None, None]).any(-1)
    else:
        # Classes pass images round, so that none is repeated and none is also a query.
        rounds = 1 if settings.support_noise_kind == "pair" else wrong
        donors = (np.arange(ways)[:, None] + random.integers(1, ways, (episodes, 1, rounds))) % ways
        spoiled[..., :wrong] = np.take_along_axis(support[..., :wrong], donors, 1)
    return random.permuted(spoiled, axis=2)
