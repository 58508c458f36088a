"""The experiment being edited. It may be invalid, and it is saved at every change."""

from pathlib import Path
from typing import Any

import tomli
import tomli_w

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.home import home
from dialtui.spec.experiment import Cell, Experiment
from dialtui.spec.preset_files import load_preset
from dialtui.spec.settings import field_of, flatten


class Draft:
    def __init__(self, experiment: Experiment) -> None:
        self.cells: list[Cell] = []  # as they were when it was last valid
        self.band = 0  # the noise band that the form shows
        self.save_problem = ""
        self._take(experiment)

    def change(self, experiment: Experiment) -> None:
        self._take(experiment)
        try:
            stored = {"name": experiment.name, "experiment": experiment.document()}
            atomic.write_bytes(_path(), tomli_w.dumps(stored).encode(), durable=False)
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
        """Whether any run's method reads the key."""
        methods = {cell.spec.method for cell in self.cells}
        section, _, name = key.partition(".")
        if key == "data.auxiliary" or section == "views":
            return not methods or any(method.uses_auxiliary for method in methods)
        return section != "method" or not methods or any(name not in m.ignored for m in methods)

    def _take(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.invalid: InputError | None = None
        self.refusal: InputError | None = None  # of the last attempt to launch or change it
        try:
            self.cells = experiment.cells()
        except InputError as error:
            self.invalid = error
        self._resolved = [flatten(cell.spec.document()) for cell in self.cells]


def with_values(experiment: Experiment, key: str, values: list[Any]) -> Experiment:
    """No value is the default, one is a setting, and several are a sweep."""
    if len(values) > 1:
        return experiment.sweep(key, values)
    return experiment.set(key, values[0] if values else None)


def saved_draft() -> Experiment:
    """The draft as it was left, or else the quickstart."""
    try:
        stored = tomli.loads(_path().read_text("utf-8"))
        return Experiment.from_document(stored["experiment"], str(stored["name"]), Path())
    except (OSError, ValueError, KeyError, TypeError, InputError):
        return load_preset("quickstart")


def _path() -> Path:
    return home() / "draft.toml"
