"""Means and intervals over seeds."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Summary:
    mean: float
    deviation: float | None  # the sample standard deviation, which one seed does not have
    seeds: int

    @property
    def interval(self) -> float | None:
        """Half the width of the mean's 95% interval, by Student's t."""
        if self.deviation is None:
            return None
        from scipy.special import stdtrit  # slow to import, and one seed never needs it

        return float(stdtrit(self.seeds - 1, 0.975)) * self.deviation / math.sqrt(self.seeds)


def summarise(values: Sequence[float]) -> Summary | None:
    if not values:
        return None
    deviation = statistics.stdev(values) if len(values) > 1 else None
    return Summary(statistics.fmean(values), deviation, len(values))


def paired_difference(own: Mapping[int, float], baseline: Mapping[int, float]) -> Summary | None:
    """Over the seeds that both have finished."""
    return summarise([value - baseline[seed] for seed, value in own.items() if seed in baseline])
