"""What a plot shows, apart from how it is drawn."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dialtui.ui.plots.axis import Axis

Floats = NDArray[np.float64]
# Each tone has its colour in workbench.tcss.
Tone = Literal["first", "second", "third", "fourth", "text", "muted", "rule", "alarm"]
Cell = tuple[str, Tone]
Cells = list[list[Cell]]

BLANK: Cell = (" ", "text")


@dataclass(frozen=True)
class Layer:
    x: Floats
    y: Floats
    tone: Tone
    shape: Literal["line", "points"] = "line"
    symbol: str = ""  # drawn instead of fine dots
    tag: str = ""  # one character beside a line's end, so that colour is not all that tells


@dataclass(frozen=True)
class LegendEntry:
    tag: str
    tone: Tone
    label: str
    value: str = ""


@dataclass(frozen=True)
class Figure:
    x: Axis
    y: Axis
    layers: list[Layer]
    legend: list[LegendEntry] = field(default_factory=list)
    warning: str = ""


def cells_of(text: str, tone: Tone) -> list[Cell]:
    return [(character, tone) for character in text]
