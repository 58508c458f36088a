"""How each kind of series is measured on its axis and read out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dialtui.ui.plots.axis import Axis, axis_around, log_axis, percent, short_number
from dialtui.ui.plots.curve import Curve
from dialtui.ui.plots.figure import Floats, Layer, LegendEntry, Shade

_OPENING = 0.1  # of the steps so far
_MOST_FOR_OPENING = 1.5  # times the height that the rest needs


@dataclass(frozen=True)
class Scale:
    around: Callable[[float, float], Axis]
    value: Callable[[float], str]
    factor: float = 1
    takes_log: bool = False
    opens_high: bool = False  # its first steps may run off the top
    is_signed: bool = False  # values below 0 are as good as any, as an NLL's are

    def suited_to(self, curves: Iterable[Curve]) -> Self:
        """A log scale would hide the best part of a curve that has gone below 0."""
        if self.is_signed and any((curve.extremes()[1] < 0).any() for curve in curves):
            return replace(self, takes_log=False)
        return self

    def remarks(self, log: bool) -> list[LegendEntry]:
        is_refused = log and self.is_signed and not self.takes_log
        return [LegendEntry("", "muted", "linear: it goes below 0")] * is_refused

    def placed(self, values: Floats, log: bool) -> Floats:
        """NaN where a value has no place."""
        if not (log and self.takes_log):
            return values * self.factor
        return np.log10(np.where(values > 0, values, np.nan))

    def axis(self, drawn: Sequence[Layer | Shade], log: bool) -> Axis:
        """For what has been placed."""
        edges = [
            (part.x, y)
            for part in drawn
            for y in ((part.y,) if isinstance(part, Layer) else (part.low, part.high))
        ]
        x, y = np.hstack([np.empty((2, 0)), *map(np.array, edges)])
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        if not len(y):
            return self.around(0, 1)
        if log and self.takes_log:
            return log_axis(y.min(), y.max())
        later = y[x >= x.min() + _OPENING * (x.max() - x.min())].max()
        floor = min(y.min(), 0)
        is_dwarfed = self.opens_high and y.max() - floor > _MOST_FOR_OPENING * (later - floor) > 0
        return self.around(y.min(), later if is_dwarfed else y.max())


def _three_digits(value: float) -> str:
    return f"{value:#.3g}".rstrip(".") if abs(value) < 999 else short_number(float(f"{value:.3g}"))


def _nats(value: float) -> str:
    return f"{value:.3f}" if abs(value) < 10 else _three_digits(value)


def _from_zero(low: float, high: float) -> Axis:
    return axis_around(min(low, 0), max(high, 0))


FROM_ZERO = Scale(_from_zero, _three_digits, takes_log=True)
LOSS = Scale(_from_zero, _three_digits, takes_log=True, opens_high=True, is_signed=True)
NLL = Scale(axis_around, _nats, takes_log=True, is_signed=True)
ACCURACY = Scale(lambda low, high: axis_around(low, high, percent), "{:.1f}%".format)
SHARE = Scale(lambda low, high: Axis(0, 100, percent), lambda x: f"{x:.0%}", factor=100)


def steps_axis(first: int, last: int) -> Axis:
    return Axis(first, max(first + 1, last), lambda x: short_number(x) if x == round(x) else "")


_BY_START = {
    "loss/": LOSS,
    "val/accuracy": ACCURACY,
    "val/nll": NLL,
    "val/limit": NLL,
    "cleansing/": SHARE,
    "pacing/": SHARE,
}


def scale_of(series: str) -> Scale:
    return next((s for start, s in _BY_START.items() if series.startswith(start)), FROM_ZERO)
