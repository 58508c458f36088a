"""One line of the doctor's report."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    topic: str
    verdict: Literal["ok", "warning", "failed"]
    detail: str  # with the remedy, unless all is well
