"""The form's fields: which settings it shows, and how each is read, stepped and written."""

import json
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from dialtui.catalogue.datasets import SPLITS, dataset_names
from dialtui.spec.assignments import parse_values
from dialtui.spec.noise import Band
from dialtui.spec.problems import bounds
from dialtui.spec.settings import field_of
from dialtui.ui.compose.bands import band_key, bands_of, with_band_values
from dialtui.ui.compose.draft import Draft, with_values


def is_number(value: Any) -> bool:
    """Whether a typed value can be stepped, and put on a slider."""
    return isinstance(value, int | float) and abs(value) < 1e15


@dataclass(frozen=True)
class Field:
    key: str
    label: str
    step: float = 0  # of the arrow keys
    slider_end: float = 0  # the slider's last stop; typed values may lie beyond it
    suggestions: tuple[str, ...] = ()

    @property
    def schema(self) -> FieldInfo:
        return field_of(self.key)

    @property
    def choices(self) -> tuple[str, ...]:
        kind = self.schema.annotation
        return get_args(kind) if get_origin(kind) is Literal else self.suggestions

    @property
    def help(self) -> str:
        limits = bounds(self.schema) if self.slider_end else ""
        choices = ", ".join(self.choices)
        parts = [
            self.schema.description,
            limits and f"{limits.capitalize()}.",
            choices and f"{'Such as' if self.suggestions else 'One of'} {choices}.",
        ]
        return " ".join(filter(None, parts))

    def is_shown(self, draft: Draft) -> bool:
        return True

    def is_blamed(self, draft: Draft, key: str | None) -> bool:
        return key == self.key

    def values(self, draft: Draft) -> list[Any]:
        return draft.values(self.key)

    def write(self, draft: Draft, values: list[Any]) -> None:
        draft.change(with_values(draft.experiment, self.key, values))

    def parse(self, text: str) -> list[Any]:
        return parse_values(text)

    def text(self, draft: Draft) -> str:
        """The values as they would be typed."""
        values = self.values(draft)
        bare = ", ".join(map(str, values))
        if self.parse(bare) == values:
            return bare
        return ", ".join(json.dumps(value, ensure_ascii=False, default=str) for value in values)

    def stepped(self, draft: Draft, by: int) -> Any:
        """The next value, or None where there is none. An arrow key never undoes a sweep."""
        values = self.values(draft)
        if len(values) > 1:
            return None
        value = values[0] if values else 0
        if value in self.choices:
            return self.choices[(self.choices.index(value) + by) % len(self.choices)]
        if self.choices:
            return None if self.suggestions else self.choices[0]
        if not self.step or not is_number(value):
            return None
        moved = max(0, round(value + by * self.step, 9))
        return min(moved, self.slider_end) if 0 < self.slider_end >= value else moved


class BandField(Field):
    """A field of whichever band is selected."""

    @property
    def name(self) -> str:
        return self.key.removeprefix("noise.")

    def is_shown(self, draft: Draft) -> bool:
        return bool(bands_of(draft.experiment))

    def is_blamed(self, draft: Draft, key: str | None) -> bool:
        return key == f"noise.{draft.band + 1}.{self.name}"

    def values(self, draft: Draft) -> list[Any]:
        experiment = draft.experiment
        value = bands_of(experiment)[draft.band].get(self.name, self.schema.default)
        swept = experiment.axes.get(band_key(experiment, draft.band, self.name))
        return swept or ([] if value is None else [value])

    def write(self, draft: Draft, values: list[Any]) -> None:
        draft.change(with_band_values(draft.experiment, draft.band, self.name, values))

    def parse(self, text: str) -> list[Any]:
        values = parse_values(text)
        # The commas of "1-20,25" join positions; they do not make a sweep.
        is_positions = self.name == "classes" and values and text.strip()[0] not in "[\"'"
        return [text.strip()] if is_positions else values


SECTIONS = {
    "Data": (
        Field("data.primary", "primary", suggestions=tuple(dataset_names())),
        Field("data.auxiliary", "auxiliary", suggestions=SPLITS),
    ),
    "Method": (
        Field("method.name", "method"),
        Field("method.learner", "learner"),
        Field("method.alpha1", "α1 primary", step=0.05, slider_end=1),
        Field("method.alpha2", "α2 critic", step=0.05, slider_end=1),
        Field("method.gamma", "γ  dropped", step=0.05, slider_end=0.95),
    ),
    "Training": (Field("train.steps", "steps", step=500), Field("seed", "seed", step=1)),
}
_BAND_STEPS: dict[str, dict[str, Any]] = {
    "ratio": {"step": 0.05, "slider_end": 1},
    "count": {"step": 1},
}
BAND_FIELDS = tuple(
    BandField(f"noise.{name}", name, **_BAND_STEPS.get(name, {})) for name in Band.model_fields
)
