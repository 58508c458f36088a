"""Settings as a flat table of dotted keys, and their validation into a RunSpec."""

import copy
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, Literal, cast, get_args

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from dialtui.catalogue.datasets import CROSS_DOMAIN
from dialtui.errors import InputError
from dialtui.phrases import nearest
from dialtui.spec.methods import BACKBONES, LEARNERS, METHODS
from dialtui.spec.noise import Band
from dialtui.spec.plugins import PLUGINS, Plugin, is_stored, stored_plugin
from dialtui.spec.problems import explain
from dialtui.spec.schema import MODE_DEFAULTS, RunSpec, as_list
from dialtui.spec.section import Section

Settings = dict[str, Any]  # {"method.gamma": 0.5, "noise": [{"ratio": 0.1}]}
# These bring defaults of their own.
_CHOICES = ("mode", "method.name", "method.learner", "method.backbone", PLUGINS)


def _fields(model: type[Section], prefix: str = "") -> Iterator[tuple[str, FieldInfo]]:
    for name, field in model.model_fields.items():
        if isinstance(field.default, Section):
            yield from _fields(type(field.default), f"{prefix}{name}.")
        else:
            yield prefix + name, field


# "noise.ratio" stands for that key of every band.
FIELDS = dict(_fields(RunSpec)) | dict(_fields(Band, "noise."))


def _offer_choices(key: str, names: Iterable[str]) -> None:
    field = FIELDS[key] = copy.copy(FIELDS[key])
    field.annotation = cast(Any, Literal[*get_args(field.annotation), *names])


_offer_choices("method.name", METHODS)
_offer_choices("method.backbone", BACKBONES)


def offer(plugin: Plugin) -> None:
    """From now on, this process takes the plug-in's keys, and the form shows them."""
    FIELDS.update(_fields(plugin.settings, "method."))
    for name in ("name", "backbone"):
        _offer_choices(f"method.{name}", plugin.offers(name))


def field_of(key: str) -> FieldInfo:
    """The field that a key sets. "noise.2.ratio" is the second band's."""
    match key.split("."):
        case ["noise", position, name] if position.isdecimal():
            general = f"noise.{name}"
        case _:
            general = key
    if general in FIELDS:
        return FIELDS[general]
    if key.startswith("report."):
        raise InputError(f"{key} belongs in the [report] table of a preset file.", key)
    last = key.rpartition(".")[2].lower()
    misplaced = [known for known in FIELDS if known.rpartition(".")[2] == last]
    own = " One of a plug-in's needs --plugin FILE." * (key.startswith("method.") and not misplaced)
    raise InputError(
        f"There is no setting {key}; did you mean {nearest(key, misplaced or FIELDS)}?{own}", key
    )


def as_declared(key: str, value: Any) -> Any:
    """One spelling for each value of an axis: "dial" for "DIAL", and 1 for "1" or 1.0."""
    if isinstance(value, str) and value.strip().lower() in get_args(field_of(key).annotation):
        return value.strip().lower()
    if field_of(key).annotation in (int, float) and not isinstance(value, bool):
        with suppress(TypeError, ValueError, OverflowError):
            number = value if isinstance(value, int) else float(value)
            return int(number) if number == int(number) and abs(number) < 2**63 else number
    return value


def flatten(table: Mapping[str, Any], prefix: str = "") -> Settings:
    flat: Settings = {}
    for name, value in table.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


def nest(settings: Settings) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in settings.items():
        section, _, name = key.rpartition(".")
        (table.setdefault(section, {}) if section else table)[name] = value
    return table


def assign(settings: Settings, changes: Settings) -> Settings:
    """A copy with the changes made. None returns a setting to its default."""
    settings = dict(settings)
    for digest in filter(is_stored, map(str, as_list(changes.get(PLUGINS, [])))):
        offer(stored_plugin(digest))
    for key, value in changes.items():
        field_of(key)
        if key.startswith("noise."):
            settings["noise"] = _assign_in_bands(settings.get("noise", []), key, value)
        elif key == "noise" and value is not None:
            settings[key] = _as_bands(value)
        else:
            settings[key] = value
    return {key: value for key, value in settings.items() if value is not None}


def resolve(settings: Settings) -> RunSpec:
    """Fill in the defaults, first those that its choices bring, and validate."""
    if cross := CROSS_DOMAIN.get(str(settings.get("data.primary"))):
        settings = {"data.test": cross[1]} | settings | {"data.primary": cross[0]}
    choice = {key: settings[key] for key in _CHOICES if key in settings}
    try:
        chosen = RunSpec.model_validate(nest(choice))
        defaults = MODE_DEFAULTS[chosen.mode]
        if chosen.mode == "fewshot":
            method = chosen.method
            defaults = LEARNERS[method.learner].defaults | method.declaration.defaults
            defaults |= method.backbone_declaration.defaults
        elif str(settings.get("data.primary")).lower().endswith(".csv"):
            raise InputError("Regression reads its CSV from tasks.file, not data.primary.", "mode")
        return RunSpec.model_validate(nest(defaults | settings))
    except ValidationError as error:
        raise explain(error, FIELDS) from None


def _as_bands(value: Any) -> list[dict[str, Any]]:
    bands = as_list(value)
    if not all(isinstance(band, dict) for band in bands):
        raise InputError(
            "noise is a list of bands; for a share of every class, set noise.ratio.", "noise"
        )
    for name in {name for band in bands for name in band}:
        field_of(f"noise.{name.replace('.', '_')}")
    return bands


def _assign_in_bands(bands: list[dict[str, Any]], key: str, value: Any) -> list[dict[str, Any]]:
    _, *position, name = key.split(".")
    bands = [dict(band) for band in bands] or [{}]
    chosen = bands
    if position:
        number = int(position[0])
        if not 1 <= number <= len(bands) + 1:
            raise InputError(
                f"There is no band {number} for {key}; bands count from 1, as in noise.1.{name}.",
                key,
            )
        if number > len(bands):
            bands.append({})
        chosen = [bands[number - 1]]
    sets_amount = name in ("ratio", "count") or (name, value) == ("kind", "file")
    replaced = (name, "ratio", "count") if sets_amount and value is not None else (name,)
    for band in chosen:
        for old in replaced:
            band.pop(old, None)
        if value is not None:
            band[name] = value
    return bands
