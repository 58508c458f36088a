"""Pydantic's findings as one sentence that names the key and what it accepts."""

import json
from collections.abc import Mapping
from typing import Any, get_args

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from dialtui.errors import InputError
from dialtui.phrases import nearest

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_KINDS = {
    "int": "a whole number",
    "float": "a number such as 0.5",
    "finite": "a finite number",
    "bool": "true or false",
    "string": "text in quotes",
}


def explain(error: ValidationError, fields: Mapping[str, FieldInfo]) -> InputError:
    problem = error.errors()[0]
    key, field = _locate(problem["loc"], fields)
    kind, given = problem["type"], problem["input"]
    if kind == "value_error":
        remedy = str(problem["ctx"]["error"])
    elif kind == "literal_error":
        remedy = suggestion(str(given), list(map(str, get_args(field.annotation))))
    elif kind.startswith(("greater", "less")) and bounds(field):
        remedy = f"choose a value that is {bounds(field)}"
    elif wanted := _KINDS.get(kind.partition("_")[0]):
        remedy = f"give {wanted}"
        if isinstance(given, list):
            remedy += ", or sweep the key to try several values"
    else:
        remedy = problem["msg"].replace("Input", "it", 1).replace("Value", "it", 1)
    stop = "" if remedy.endswith("?") else "."
    return InputError(f"{key} cannot be {shown(given)}; {remedy}{stop}", key)


def suggestion(given: str, choices: list[str]) -> str:
    return f"did you mean {nearest(given, choices)} (one of {', '.join(choices)})?"


def bounds(field: FieldInfo) -> str:
    """'at least 0 and below 1'."""
    return " and ".join(
        f"{words} {getattr(limit, name):,}"
        for name, words in _BOUNDS.items()
        for limit in field.metadata
        if hasattr(limit, name)
    )


def _locate(place: tuple[int | str, ...], fields: Mapping[str, FieldInfo]) -> tuple[str, FieldInfo]:
    match place:
        case ("noise", int(band), str(name), *_):
            return f"noise.{band + 1}.{name}", fields[f"noise.{name}"]
        case ("noise", int(band)):
            return f"noise.{band + 1}", fields["noise"]
    key = ".".join(map(str, place[:2]))
    return key, fields[key]


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else text[:57] + "..."
