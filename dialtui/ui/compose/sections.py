"""Which fields the form has: the common ones, then every other setting of the schema."""

from collections.abc import Iterable
from typing import Any

from dialtui.spec.settings import FIELDS
from dialtui.ui.compose.fields import BandField, Field

_SHARE: dict[str, Any] = {"step": 0.05, "slider_end": 1}
_SMALL_COUNT = 20  # a default below this is stepped by one

COMMON = {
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
    "Training": (Field("seed", "seed", step=1, usual=(0, 1, 2)), Field("train.steps", "steps")),
}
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
_ELSEWHERE = {
    *("noise", "train.parent", "train.first_step"),
    *(field.key for fields in (*COMMON.values(), BAND_FIELDS) for field in fields),
}


def _field(key: str) -> Field:
    schema, label = FIELDS[key], key.rpartition(".")[2]
    limits = {
        getattr(limit, name, None) for limit in schema.metadata for name in ("ge", "le", "lt")
    }
    if schema.annotation is float and {0, 1} <= limits:
        return Field(key, label, step=0.05)
    is_small = type(schema.default) is int and schema.default < _SMALL_COUNT
    return Field(key, label, step=int(is_small), is_data=key == "data.test")


def _by_table(keys: Iterable[str]) -> dict[str, list[Field]]:
    tables: dict[str, list[Field]] = {}
    for key in keys:
        tables.setdefault(f"More: {key.rpartition('.')[0] or 'run'}", []).append(_field(key))
    return tables


OTHERS = _by_table(
    sorted((key for key in FIELDS if key not in _ELSEWHERE), key=lambda k: "." not in k)
)
