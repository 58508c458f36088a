"""Where a run departs from the preset that it came from."""

from functools import cached_property
from pathlib import Path
from typing import Any

from dialtui.errors import InputError
from dialtui.spec.experiment import Experiment
from dialtui.spec.plugins import PLUGINS
from dialtui.spec.settings import flatten

DATA_KEYS = ("data.primary", "data.test")


class Protocol:
    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment

    @cached_property
    def _original(self) -> Experiment:
        original = Experiment.from_document(self._experiment.layout.protocol or {}, "", Path())
        # Its file may name a plug-in's method, but the plug-in itself came with the command.
        return original.set(PLUGINS, self._experiment.settings.get(PLUGINS))

    @property
    def data_axes(self) -> set[str]:
        """The axes whose groups stand for datasets."""
        return {
            axis
            for axis, groups in self._original.groups.items()
            if axis == "benchmark" or any(group.keys() & DATA_KEYS for group in groups.values())
        }

    def changes(self, labels: dict[str, Any]) -> dict[str, Any]:
        """The settings in effect that differ at this point of the sweep, with their new values."""
        if self._experiment.layout.protocol is None:
            return {}
        spec, original = self._experiment.cell(labels).spec, self._original
        actual = flatten(spec.model_dump())
        # Any value of an axis that the preset sweeps is within its protocol.
        banded = flatten(actual["noise"][0], "noise.") if actual["noise"] else {}
        place = {axis: (actual | banded).get(axis, labels.get(axis)) for axis in original.axes}
        for axis, groups in original.groups.items():
            place[axis] = labels[axis] if labels.get(axis) in groups else next(iter(groups))
        place = {axis: original.values(axis)[0] if v is None else v for axis, v in place.items()}
        try:
            expected = flatten(original.cell(place).spec.model_dump())
        except InputError:  # such as a method that the preset's learner cannot take
            own = {axis: values[0] for axis, values in original.axes.items()}
            expected = flatten(original.cell(place | own).spec.model_dump())
        return {
            key: value
            for key, value in actual.items()
            if value != expected.get(key, value)
            and key not in ("seed", PLUGINS)
            and spec.has_effect(key)
        }
