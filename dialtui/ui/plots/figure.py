"""What a plot shows, apart from how it is drawn."""

from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import TYPE_CHECKING, Literal

from rich.cells import cell_len

from dialtui.ui.plots.axis import Axis

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]
else:
    Floats = object  # the first frame does without NumPy

# Each tone has its colour in workbench.tcss.
Tone = Literal["first", "second", "third", "fourth", "fifth", "text", "muted", "rule", "alarm"]
Cell = tuple[str, Tone]
Cells = list[list[Cell]]

BLANK: Cell = (" ", "text")
_SERIES_TONES: tuple[Tone, ...] = ("first", "second", "third", "fourth", "fifth", "text")


@dataclass(frozen=True)
class Layer:
    x: Floats
    y: Floats
    tone: Tone
    shape: Literal["line", "points"] = "line"
    symbol: str = ""  # drawn instead of fine dots
    tag: str = ""  # one character beside a line's end, so that colour is not all that tells


@dataclass(frozen=True)
class Shade:
    """The area between two lines."""

    x: Floats
    low: Floats
    high: Floats
    tone: Tone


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
    shades: list[Shade] = field(default_factory=list)
    cursor: float | None = None  # a place on the x axis


def look(number: int) -> tuple[str, Tone]:
    """The tag and tone of one series among any number."""
    return ascii_uppercase[number % 26], _SERIES_TONES[number % len(_SERIES_TONES)]


def cells_of(text: str, tone: Tone) -> list[Cell]:
    """A wide character is followed by an empty cell, and a combining one is left out."""
    if text.isascii():
        return [(character, tone) for character in text]
    return [(part, tone) for character in text for part in (character, "")[: cell_len(character)]]
