"""What a report's figures show, apart from how they are drawn."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Point(NamedTuple):
    x: float  # on a chart of categories, the category's position
    mean: float
    spread: float = 0  # each way; the plate's caption says of what kind


@dataclass
class Chart:
    title: str
    x_title: str
    ticks: dict[float, str]  # none for curves, which have too many points to mark
    categorical: bool  # otherwise lines over a number
    series: dict[str, list[Point]] = field(default_factory=dict)
    y_title: str = "test accuracy"
    unit: str = "%"
    references: dict[str, list[Point]] = field(default_factory=dict)  # such as the limit
    pacing: dict[str, list[Point]] = field(default_factory=dict)  # a series' share of tasks kept
    context: list[Point] = field(default_factory=list)  # the points that a model was shown


class Plate(NamedTuple):
    """The charts of one file."""

    name: str
    caption: str
    charts: list[Chart]
    across: int = 2
