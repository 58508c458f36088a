"""The experiment being edited. It may be invalid, and it is saved at every change."""

import json
from pathlib import Path
from typing import Any

import tomli
import tomli_w

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.home import home
from dialtui.spec.experiment import Cell, Experiment
from dialtui.spec.named_plugins import with_named_plugins
from dialtui.spec.preset_files import load_preset, save_preset
from dialtui.spec.schema import RunSpec
from dialtui.spec.settings import as_declared, field_of, flatten

_FIRST_PRESETS = {"fewshot": "quickstart", "regression": "np-quickstart"}


class Draft:
    def __init__(self, experiment: Experiment | None) -> None:
        """Without an experiment, the draft as it was left, or else the quickstart."""
        saved = _saved("draft")
        self.cells: list[Cell] = []  # as they were when it was last valid
        self.band = 0  # the noise band that the form shows
        self.save_problem = ""
        self.file: str | None = None  # that it was last read from or saved to
        self.is_edited = experiment is None and saved is not None  # since then
        self.earlier: list[tuple[Experiment, str | None]] = []  # each with its file
        if saved and experiment:
            self.earlier.append((saved, None))
        self._take(experiment or saved or load_preset(_FIRST_PRESETS["fewshot"]))

    def change(self, experiment: Experiment) -> None:
        if experiment != self.experiment:
            self.earlier.append((self.experiment, self.file))
        self._store(experiment)

    def undo(self) -> None:
        if self.earlier:
            experiment, self.file = self.earlier.pop()
            self._store(experiment)

    def open(self, preset: str) -> None:
        self.change(load_preset(preset))
        self.file, self.is_edited = preset, False

    def switch_to(self, mode: str) -> None:
        """Each mode has a draft of its own, since next to no setting suits both."""
        self._save(f"draft-{self.mode}")
        held = (pair for pair in reversed(self.earlier) if mode_of(pair[0]) == mode)
        experiment, file = next(held, None) or (_saved(f"draft-{mode}"), None)
        self.change(experiment or load_preset(_FIRST_PRESETS[mode]))
        self.file, self.is_edited = file, experiment is not None

    def save_as(self, path: Path) -> None:
        save_preset(self.experiment, path)
        self.file, self.is_edited = str(path), False

    def _store(self, experiment: Experiment) -> None:
        self._take(experiment)
        self.is_edited = True
        self._save("draft")

    def _save(self, name: str) -> None:
        experiment = self.experiment
        try:
            stored = {"name": experiment.name, "experiment": experiment.document()}
            atomic.write_bytes(_path(name), tomli_w.dumps(stored).encode(), durable=False)
            self.save_problem = ""
        except (OSError, ValueError) as error:
            self.save_problem = f"The draft is not saved: {error}."

    def values(self, key: str) -> list[Any]:
        """What the runs have for a key, be it given, set by a group or a default."""
        experiment = self.experiment
        groups = [group for axis in experiment.groups.values() for group in axis.values()]
        given = experiment.values(key)
        if given and (key in experiment.axes or not any(key in group for group in groups)):
            return given
        resolved = [settings.get(key) for settings in self._resolved] or [field_of(key).default]
        return list({repr(value): value for value in resolved if value is not None}.values())

    def is_used(self, key: str) -> bool:
        """Whether any run reads the key."""
        return not self._specs or any(spec.has_effect(key) for spec in self._specs)

    def _take(self, experiment: Experiment) -> None:
        experiment = with_named_plugins(experiment)
        self.experiment, self.mode = experiment, mode_of(experiment)
        self.invalid: InputError | None = None
        self.refusal: InputError | None = None  # of the last attempt to launch or change it
        try:
            _check_encoding(experiment)
            self.cells = experiment.cells()
        except InputError as error:
            self.invalid = error
            self.cells = [cell for cell in self.cells if cell.spec.mode == self.mode]
        specs = (cell.spec for cell in self.cells)
        self._specs = list({_readers(spec): spec for spec in specs}.values())
        self._resolved = [flatten(cell.spec.document()) for cell in self.cells]


def mode_of(experiment: Experiment) -> str:
    """The first run's, even where the experiment is invalid."""
    groups = (next(iter(axis.values())) for axis in experiment.groups.values())
    given = [*experiment.axes.get("mode", []), *(group.get("mode") for group in groups)]
    modes = (as_declared("mode", mode) for mode in [*given, experiment.settings.get("mode")])
    return next((mode for mode in modes if str(mode) in _FIRST_PRESETS), "fewshot")


def with_values(experiment: Experiment, key: str, values: list[Any]) -> Experiment:
    """No value is the default, one is a setting, and several are a sweep."""
    if len(values) > 1:
        return experiment.sweep(key, values)
    return experiment.set(key, values[0] if values else None)


def _readers(spec: RunSpec) -> str:
    """All that decides which settings a run reads."""
    return spec.model_dump_json(include={"mode", "method", "tasks", "model", "curriculum"})


def _check_encoding(experiment: Experiment) -> None:
    """A file's name may be any bytes, but a run's settings are stored as text."""
    for key, value in (experiment.settings | experiment.axes).items():
        try:
            json.dumps(value, ensure_ascii=False, default=str).encode()
        except UnicodeEncodeError:
            raise InputError(f"{key} holds a name that is not UTF-8; rename it.", key) from None


def _saved(name: str) -> Experiment | None:
    try:
        stored = tomli.loads(_path(name).read_text("utf-8"))
        return Experiment.from_document(stored["experiment"], str(stored["name"]), Path())
    except (OSError, ValueError, KeyError, TypeError, InputError):
        return None


def _path(name: str) -> Path:
    return home() / f"{name}.toml"
