"""Limits and ticks at round numbers."""

import math
from collections.abc import Callable
from dataclasses import dataclass

# Beyond this, differences between limits could overflow.
LARGEST = 1e300


def short_number(value: float) -> str:
    """'0.25', '670', '12k', '1.5M'."""
    for unit, suffix in ((1e6, "M"), (1e3, "k")):
        if unit <= abs(value) < 1000 * unit:
            return f"{value / unit:.4g}{suffix}"
    return f"{value:.4g}"


def percent(value: float) -> str:
    return f"{value:.4g}%"


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    label: Callable[[float], str] | None = short_number  # None for an axis without ticks
    marks: tuple[float, ...] = ()  # where the ticks go, instead of at even steps

    def ticks(self, cells: int, spacing: int) -> dict[int, str]:
        """Labels by cell, about `spacing` cells apart or more."""
        if self.label is None:
            return {}
        if self.marks:
            return {self.cell(value, cells): self.label(value) for value in self.marks}
        step = _round_step((self.high - self.low) / max(1, (cells - 1) // spacing))
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        values = [n * step for n in range(first, last + 1)]
        if len(values) < 2:
            values += [self.low, self.high]
        return {self.cell(value, cells): self.label(value) for value in values}

    def cell(self, value: float, cells: int) -> int:
        """The limits lie in the middle of the first and the last cell."""
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(share * (cells - 1))

    def value(self, cell: int, cells: int) -> float:
        return self.low + (self.high - self.low) * min(max(cell / max(1, cells - 1), 0), 1)


def axis_around(
    low: float, high: float, label: Callable[[float], str] | None = short_number
) -> Axis:
    """Round limits, which hold still while a curve grows between them."""
    low, high = max(low, -LARGEST), min(high, LARGEST)
    if high - low <= 1e-3 * abs(high) + 1e-30:
        margin = abs(high) / 10 if abs(high) > 1e-30 else 0
        low, high = (low - margin, high + margin) if margin else (0, 1)
    step = _round_step((high - low) / 5)
    return Axis(math.floor(low / step) * step, math.ceil(high / step) * step, label)


def log_axis(low: float, high: float, label: Callable[[float], str] = short_number) -> Axis:
    """The limits and the places on it are logarithms; its labels are not."""
    decades = range(math.floor(low) - 1, math.ceil(high) + 2)
    factors = (1, 2, 5) if high - low < 2 else (1,)
    stops = [decade + math.log10(factor) for decade in decades for factor in factors]
    first = max(stop for stop in stops if stop <= low)
    last = min(stop for stop in stops if stop >= high and stop > first)
    marks = [stop for stop in stops if first <= stop <= last]
    return Axis(first, last, lambda x: label(10**x), tuple(marks[:: 1 + len(marks) // 8]))


def _round_step(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(least))
    return next(unit * n for n in (1, 2, 2.5, 5, 10) if unit * n >= least * (1 - 1e-9))
