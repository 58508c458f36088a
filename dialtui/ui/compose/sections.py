"""Which fields the form has: a mode's common ones, then every other setting that it has."""

from collections.abc import Mapping, Sequence
from typing import Any

from dialtui.spec.schema import belongs_to
from dialtui.spec.settings import FIELDS
from dialtui.ui.compose.fields import BandField, Field, ModeField

Sections = Mapping[str, Sequence[Field]]

_SHARE: dict[str, Any] = {"step": 0.05, "slider_end": 1}
_SMALL_COUNT = 20  # a default below this is stepped by one

MODE = ModeField("mode", "mode")
_TRAINING = (Field("seed", "seed", step=1, usual=(0, 1, 2)), Field("train.steps", "steps"))
_FEWSHOT: Sections = {
    "Data": (
        Field("data.primary", "primary", is_data=True),
        Field("data.auxiliary", "auxiliary", is_data=True),
    ),
    "Method": (
        Field("method.name", "method"),
        Field("method.learner", "learner"),
        Field("method.alpha1", "α1 primary", usual=(0.25, 0.5, 0.75), **_SHARE),
        Field("method.alpha2", "α2 critic", usual=(0, 0.2, 0.5), **_SHARE),
        Field("method.gamma", "γ  dropped", step=0.05, slider_end=0.95, usual=(0.1, 0.3, 0.5)),
    ),
    "Training": _TRAINING,
}
_REGRESSION: Sections = {
    "Tasks": (
        Field("tasks.family", "family"),
        Field("tasks.file", "or a CSV", is_data=True),
        Field("tasks.noisy_share", "noisy share", usual=(0, 0.3, 0.6), **_SHARE),
        Field("tasks.noise", "noise level", usual=(0.2, 0.4, 0.6), **_SHARE),
        Field("tasks.noise_kind", "noise kind"),
    ),
    "Model and curriculum": (Field("model.name", "model"), Field("curriculum.order", "order")),
    "Training": _TRAINING,
    "Pacing": (
        Field("curriculum.growth", "growth"),
        Field("curriculum.start", "first share", usual=(0.1, 0.3, 0.5), **_SHARE),
        Field("curriculum.epochs", "epochs", step=1, usual=(2, 5, 10)),
    ),
}
COMMON = {"fewshot": _FEWSHOT, "regression": _REGRESSION}
_BAND_LOOKS: dict[str, dict[str, Any]] = {
    "ratio": {"usual": (0, 0.2, 0.4), **_SHARE},
    "count": {"step": 1},
    "kind": {"usual": ("exchange", "symmetric", "pair")},
    "source": {"is_data": True},
    "ramp_start": {"step": 100},
    "ramp_steps": {"step": 100},
}
BAND_FIELDS = tuple(
    BandField(key, name, **_BAND_LOOKS.get(name, {}))
    for key in FIELDS
    if (name := key.removeprefix("noise.")) != key
)
_NOT_LISTED = {MODE.key, "noise", "method.plugins", "train.parent", "train.first_step"}


def _field(key: str) -> Field:
    schema, label = FIELDS[key], key.rpartition(".")[2]
    limits = {
        getattr(limit, name, None) for limit in schema.metadata for name in ("ge", "le", "lt")
    }
    if schema.annotation is float and {0, 1} <= limits:
        return Field(key, label, step=0.05)
    if multiple := next(filter(None, (getattr(m, "multiple_of", 0) for m in schema.metadata)), 0):
        return Field(key, label, step=multiple)
    is_small = type(schema.default) is int and schema.default < _SMALL_COUNT
    return Field(key, label, step=int(is_small), is_data=key == "data.test")


def other_sections(mode: str) -> Sections:
    placed = {field.key for fields in (*COMMON[mode].values(), BAND_FIELDS) for field in fields}
    tables: dict[str, list[Field]] = {}
    for key in FIELDS:
        if belongs_to(mode, key) and key not in placed and key not in _NOT_LISTED:
            tables.setdefault(f"More: {key.partition('.')[0]}", []).append(_field(key))
    return tables
