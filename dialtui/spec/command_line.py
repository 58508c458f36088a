"""An experiment as the shell command that runs it."""

import json
import shlex
from contextlib import suppress
from typing import Any

import tomli_w

from dialtui.errors import InputError
from dialtui.spec.assignments import apply_assignments, parse_value, parse_values
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset, shipped_presets
from dialtui.spec.settings import Settings, flatten


def command_line(experiment: Experiment, file: str | None = None) -> str:
    """Its preset, or the `file` that it came from, with the changes. Checked by reading it back.

    No option makes named groups, so without a preset that has them, the TOML is piped in.
    """
    runs = _runs(experiment)
    shipped = experiment.name if experiment.name in shipped_presets() else None
    for preset in (*filter(None, (file, shipped)), None):
        with suppress(InputError):
            base = load_preset(preset) if preset else Experiment()
            sets, sweeps = _assignments(base, experiment)
            if _runs(apply_assignments(base, sets, sweeps)) == runs:
                words = ["dialtui", *(["--preset", preset] if preset else [])]
                for option, assignments in (("--set", sets), ("--sweep", sweeps)):
                    words += [word for assignment in assignments for word in (option, assignment)]
                return shlex.join([*words, "--headless"])
    document = shlex.quote(tomli_w.dumps(experiment.document()))
    return f"printf %s {document} | dialtui --preset /dev/stdin --headless"


def _runs(experiment: Experiment) -> list[str]:
    return sorted(cell.spec.model_dump_json() for cell in experiment.cells())


def _assignments(base: Experiment, wanted: Experiment) -> tuple[list[str], list[str]]:
    in_base, in_wanted = _grouped(base), _grouped(wanted)
    resolved = flatten(wanted.cells()[0].spec.document())
    # A preset's setting that has been cleared is given its default.
    cleared = {key: resolved[key] for key in [*base.settings, *base.axes] if key in resolved}
    band_edits = {k: v for k, v in in_wanted.items() if k.startswith("noise.") and k not in in_base}
    sets = []
    for key, value in (band_edits | cleared | wanted.settings).items():
        is_ungrouped = key in in_base and key not in in_wanted
        is_changed = base.settings.get(key) != value or key in base.axes or is_ungrouped
        if is_changed and key not in wanted.axes:
            for name, part in _smallest(base, key, value).items():
                sets.append(f"{name}={_typed(part)}")
                base = base.set(name, part)
    sweeps = []
    for axis in [*wanted.groups, *wanted.axes]:
        values = wanted.values(axis)
        if axis not in base.groups | base.axes or base.values(axis) != values:
            bare = ",".join(map(str, values))
            text = bare if parse_values(bare) == values else ",".join(map(_toml, values))
            sweeps.append(f"{axis}={text}")
    return sets, sweeps


def _grouped(experiment: Experiment) -> Settings:
    groups = (group for axis in experiment.groups.values() for group in axis.values())
    return {key: value for group in groups for key, value in group.items()}


def _smallest(base: Experiment, key: str, value: Any) -> Settings:
    """noise.1.ratio=0.4 reads better than a whole schedule."""
    before = base.settings.get(key, [])
    is_swept = any(axis.startswith("noise") for axis in [*base.axes, *_grouped(base)])
    if key != "noise" or is_swept or list(map(set, before)) != list(map(set, value)):
        return {key: value}
    return {
        f"noise.{number}.{name}": band[name]
        for number, (old, band) in enumerate(zip(before, value, strict=True), 1)
        for name in band
        if band[name] != old[name]
    }


def _typed(value: Any) -> str:
    is_bare = isinstance(value, str) and value.isprintable() and parse_value(value) == value
    return value if is_bare else _toml(value)


def _toml(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{name}={_toml(item)}' for name, item in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)
