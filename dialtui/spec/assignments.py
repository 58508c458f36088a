"""Values as they are typed, after --set and --sweep or in the form."""

import datetime
from collections.abc import Iterable
from typing import Any

import tomli

from dialtui.errors import InputError
from dialtui.spec.experiment import Experiment
from dialtui.spec.settings import flatten


def parse_value(text: str) -> Any:
    """A TOML value, or else the text itself."""
    try:
        value = tomli.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text.strip()
    # No setting is a date, but a folder may be named after one, or have a # in its name.
    is_text = isinstance(value, datetime.date | datetime.time) or (
        "#" in text and isinstance(value, int | float)
    )
    return text.strip() if is_text else value


def parse_values(text: str) -> list[Any]:
    """Values with commas between them."""
    values = parse_value(f"[{text}]")
    if isinstance(values, list):
        return values
    return [parse_value(part) for part in text.split(",") if part.strip()]


def apply_assignments(
    experiment: Experiment, sets: Iterable[str] = (), sweeps: Iterable[str] = ()
) -> Experiment:
    fixed = [_split(assignment, "--set", "method.gamma=0.3") for assignment in sets]
    for key, text in fixed:
        experiment = experiment.set(key, parse_value(text))
    for assignment in sweeps:
        key, text = _split(assignment, "--sweep", "method.gamma=0.1,0.3")
        extends, key = key.endswith("+"), key.removesuffix("+")
        if extends or key not in dict(fixed):
            before = _in_use(experiment, key) if extends else []
            experiment = experiment.sweep(key, before + parse_values(text))
    return experiment


def _in_use(experiment: Experiment, key: str) -> list[Any]:
    """The values that KEY+= extends: the axis, or else what the runs have now."""
    if values := experiment.values(key):
        return values
    settings = flatten(experiment.cells()[0].spec.document())
    if key.startswith("noise."):
        name = key.rpartition(".")[2]
        return [band[name] for band in settings["noise"][:1] if name in band]
    return [settings[key]] if key in settings else []


def _split(assignment: str, option: str, example: str) -> tuple[str, str]:
    key, equals, text = assignment.partition("=")
    if not equals or not key.strip():
        raise InputError(f"{option} {assignment} is not KEY=VALUE; write, say, {option} {example}.")
    return key.strip(), text
