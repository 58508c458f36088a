"""How sure a test's mean is."""

import numpy as np
from numpy.typing import NDArray


def interval(scores: NDArray[np.floating]) -> float | None:
    """Half the width of the mean's 95% interval."""
    return float(1.96 * scores.std(ddof=1) / np.sqrt(len(scores))) if len(scores) > 1 else None
