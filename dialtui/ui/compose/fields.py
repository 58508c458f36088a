"""How a field of the form is read, stepped, swept and written."""

import json
import math
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from dialtui.errors import InputError
from dialtui.spec.assignments import parse_values
from dialtui.spec.problems import bounds
from dialtui.spec.settings import as_declared, field_of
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
    usual: tuple[Any, ...] = ()  # the sweep that one key gives
    is_data: bool = False

    @property
    def schema(self) -> FieldInfo:
        return field_of(self.key)

    @property
    def choices(self) -> tuple[Any, ...]:
        kind = self.schema.annotation
        if bool in (kind, *get_args(kind)):
            return (False, True)
        return get_args(kind) if get_origin(kind) is Literal else ()

    @property
    def help(self) -> str:
        limits = bounds(self.schema)
        choices = ", ".join(map(_spelt, self.choices))
        parts = [
            self.schema.description,
            limits and f"{limits.capitalize()}.",
            choices and f"One of {choices}.",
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
        bare = ", ".join(map(_spelt, values))
        if self.parse(bare) == values:
            return bare
        return ", ".join(json.dumps(value, ensure_ascii=False, default=str) for value in values)

    def stepped(self, draft: Draft, by: int) -> Any:
        """The next value, or None where there is none. An arrow key never undoes a sweep."""
        values = self.values(draft)
        if len(values) > 1:
            return None
        value = values[0] if values else 0
        if values and value in self.choices:
            return self.choices[(self.choices.index(value) + by) % len(self.choices)]
        if self.choices:
            return self.choices[0]
        if not is_number(value) or not (self.step or value):
            return None
        if not self.step:
            return _next_round(value, by)
        moved = max(0, round(value + by * self.step, 9))
        return min(moved, self.slider_end) if 0 < self.slider_end >= value else moved

    def swept(self, draft: Draft) -> list[Any]:
        """The usual values to compare or, where there are several already, one again."""
        values = self.values(draft)
        if len(values) > 1:
            return [self.schema.default if self.schema.default in values else values[0]]
        if self.key == "method.name" and values:
            return ["plain", self.schema.default if values == ["plain"] else values[0]]
        if usual := self.usual or self.choices:
            return list(usual)
        lower, higher = self.stepped(draft, -1), self.stepped(draft, 1)
        if lower is None:
            raise InputError("Press enter, and type the values with commas between them.", self.key)
        return [lower, *values, higher]


def _spelt(value: Any) -> str:
    return json.dumps(value) if isinstance(value, bool) else str(value)


def _next_round(value: float, by: int) -> float:
    """Rates and long counts go 1, 2, 5, 10."""
    power = math.floor(math.log10(abs(value)))
    stops = [float(f"{n}e{p}") for p in range(power - 1, power + 2) for n in (1, 2, 5)]
    ahead = [stop for stop in stops if (stop - abs(value)) * by > 0] or [value]
    stop = min(ahead) if by > 0 else max(ahead)
    return int(stop) if stop >= 1 else stop


class ModeField(Field):
    """Choosing a mode puts that mode's draft in the form."""

    def values(self, draft: Draft) -> list[Any]:
        return draft.experiment.axes.get(self.key, [draft.mode])

    def write(self, draft: Draft, values: list[Any]) -> None:
        mode, *others = (as_declared(self.key, value) for value in values or [self.schema.default])
        if others or mode not in self.choices:
            raise InputError(f"Choose one mode: {' or '.join(self.choices)}.", self.key)
        if mode != draft.mode:
            draft.switch_to(mode)
        else:  # which ends a sweep, or mends a misspelling, from the command line
            is_given = bool(draft.experiment.values(self.key))
            super().write(draft, [mode] * is_given)

    def swept(self, draft: Draft) -> list[Any]:
        if len(self.values(draft)) > 1:
            return [draft.mode]
        raise InputError("The modes cannot be compared; launch each on its own.", self.key)


class BandField(Field):
    """A field of whichever band is selected."""

    @property
    def name(self) -> str:
        return self.key.removeprefix("noise.")

    def is_shown(self, draft: Draft) -> bool:
        return bool(bands_of(draft.experiment))

    def is_blamed(self, draft: Draft, key: str | None) -> bool:
        return key in (self.key, f"noise.{draft.band + 1}.{self.name}")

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
