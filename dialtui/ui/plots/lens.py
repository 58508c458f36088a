"""How curves are looked at."""

from dataclasses import dataclass, replace
from typing import Self

# name -> the share of the run that a trailing mean covers
SMOOTHING = {"smoothed": 0.04, "heavily smoothed": 0.15, "raw": 0.0}


@dataclass(frozen=True)
class Lens:
    smoothing: str = "smoothed"
    log: bool = False
    cursor: float | None = None  # a share of the way along the steps

    def with_next_smoothing(self) -> Self:
        names = list(SMOOTHING)
        return replace(self, smoothing=names[(names.index(self.smoothing) + 1) % len(names)])

    @property
    def title(self) -> str:
        """What is unusual about it."""
        parts = [self.smoothing * (self.smoothing != Lens.smoothing), "log" * self.log]
        return ", ".join(filter(None, parts))
