"""How each mode's headline figures are written."""

from typing import NamedTuple


class Measure(NamedTuple):
    prefix: str
    unit: str
    decimals: int  # where there is room; a list has one fewer


MEASURES = {"fewshot": Measure("", "%", 2), "regression": Measure("NLL ", "", 3)}
