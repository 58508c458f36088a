"""One band of a noise schedule."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from dialtui.errors import InputError
from dialtui.spec.section import Section

_POSITIONS = re.compile(r"\d{1,9}(-\d{1,9})?(,\d{1,9}(-\d{1,9})?)*")
_SOURCES = {
    "confusion": "a CSV matrix of true against given classes",
    "outlier": "the dataset whose images take the place of the chosen ones",
    "file": "a CSV file with the columns path and label",
}


class Band(Section):
    classes: str | list[str] = "all"
    """Which training classes: "all", positions from 1 such as "1-20,25", or a list of names."""
    ratio: float | None = Field(None, ge=0, le=1)
    """The share of each class's labels that is made wrong, rounded half up."""
    count: int | None = Field(None, ge=0, le=100_000_000)
    """The number of each class's labels that is made wrong, instead of a ratio."""
    kind: Literal["exchange", "symmetric", "pair", "confusion", "outlier", "file"] = "exchange"
    """How the chosen images get their wrong labels."""
    source: str | None = None
    """For confusion and file, a CSV file. For outlier, a dataset, NAME:SPLIT or path."""
    ramp_start: int = Field(0, ge=0, le=100_000_000)
    """The step at which the wrong labels begin to arrive."""
    ramp_steps: int = Field(0, ge=0, le=100_000_000)
    """The steps over which they arrive. 0: all at once."""

    @field_validator("classes", mode="before")
    @classmethod
    def _normalise_classes(cls, value: Any) -> Any:
        if isinstance(value, list) and value and all(isinstance(name, str) for name in value):
            return value
        text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
        text = re.sub(r"\s*([-,])\s*", r"\1", text.strip().replace("–", "-")).lower()
        if text != "all" and not _POSITIONS.fullmatch(text):
            raise ValueError('write "all", positions such as "1-20", or names such as ["cat"]')
        return text

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if self.kind in _SOURCES and not self.source:
            needed = _SOURCES[self.kind]
            raise InputError(f"{self.kind} noise needs noise.source, {needed}.", "noise.source")
        if self.kind == "file":
            if (self.ratio, self.count) != (None, None):
                raise ValueError("the file decides how many labels are wrong, so give no amount")
        elif (self.ratio is None) == (self.count is None):
            raise ValueError("give the band either a ratio or a count")
        return self
