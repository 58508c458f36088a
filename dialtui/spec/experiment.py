"""An experiment: settings, and the axes whose product gives its runs."""

import itertools
import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from dialtui.errors import InputError
from dialtui.phrases import nearest
from dialtui.spec.layout import Layout, read_layout
from dialtui.spec.references import anchor
from dialtui.spec.schema import RunSpec
from dialtui.spec.settings import Settings, as_declared, assign, field_of, flatten, nest, resolve

MOST_RUNS = 10_000


@dataclass(frozen=True)
class Cell:
    """One point of the sweep."""

    labels: dict[str, Any]  # axis -> its value, or its group's name
    spec: RunSpec


@dataclass(frozen=True)
class Experiment:
    """Immutable: every change returns a new one. Relative paths start at `folder`, or here."""

    name: str = "experiment"
    description: str = ""
    settings: Settings = field(default_factory=dict)
    axes: dict[str, list[Any]] = field(default_factory=dict)  # key -> values
    groups: dict[str, dict[str, Settings]] = field(default_factory=dict)  # axis -> name -> settings
    layout: Layout = field(default_factory=Layout)

    @classmethod
    def from_document(cls, document: dict[str, Any], name: str, folder: Path) -> Self:
        document = dict(document)
        description, sweep = str(document.pop("description", "")), document.pop("sweep", {})
        report = document.pop("report", None)
        if not isinstance(sweep, dict):
            raise InputError("sweep is a table of lists; write [sweep], then seed = [0, 1, 2].")
        settings = assign({}, _anchored(document, folder))
        axes = flatten(sweep)
        groups = {key: _groups(key, axes[key], folder) for key in axes if _is_groups(axes[key])}
        experiment = cls(name, description, settings, groups=groups)
        for key, values in axes.items():
            if key not in groups:
                experiment = experiment.sweep(key, values, folder)
        if report is None and not groups:
            return experiment
        layout = read_layout({} if report is None else report)
        protocol = layout.protocol if layout.protocol is not None else experiment._runs_document()
        return replace(experiment, layout=layout.model_copy(update={"protocol": protocol}))

    def document(self) -> dict[str, Any]:
        """The TOML's shape."""
        document = self._runs_document()
        report = self.layout.model_dump(mode="json", exclude_defaults=True)
        if report.get("protocol") == document:
            del report["protocol"]
        if self.layout.protocol is not None:
            document["report"] = report
        return ({"description": self.description} if self.description else {}) | document

    def _runs_document(self) -> dict[str, Any]:
        sweep = self.axes | {
            axis: [{"name": name, **settings} for name, settings in groups.items()]
            for axis, groups in self.groups.items()
        }
        return nest(self.settings) | ({"sweep": sweep} if sweep else {})

    def set(self, key: str, value: Any, folder: Path = Path()) -> Self:
        """Give a key one value in every run, or with None its default. Fixes a swept key."""
        if key in self.groups:
            return self.sweep(key, [value])
        changes = _anchored({key: value}, folder)
        return replace(
            self,
            settings=assign(self.settings, changes),
            axes={
                axis: _schedules(values, changes) if axis == "noise" else values
                for axis, values in self.axes.items()
                if not any(_covers(changed, axis) for changed in changes)
            },
            groups={
                axis: {name: _override(group, changes) for name, group in groups.items()}
                for axis, groups in self.groups.items()
            },
        )

    def sweep(self, key: str, values: Any, folder: Path = Path()) -> Self:
        """Add or replace an axis. On an axis of named groups, pick among them."""
        if not isinstance(values, list) or not values:
            raise InputError(f"The sweep of {key} needs a list of values, such as [1, 2].", key)
        _check_size(len(values))
        if key in self.groups:
            return replace(self, groups=self.groups | {key: self._picked(key, values)})
        field_of(key)
        values = [as_declared(key, anchor(key, value, folder)) for value in values]
        axes = {
            a: v
            for a, v in self.axes.items()
            if a == key or not (_covers(key, a) and _covers(a, key))
        }
        return replace(self, axes=axes | {key: list({repr(v): v for v in values}.values())})

    def values(self, key: str) -> list[Any]:
        """What a key has been given: its axis, its one value, or nothing."""
        if key in self.groups:
            return list(self.groups[key])
        return self.axes.get(key, [self.settings[key]] if key in self.settings else [])

    @property
    def size(self) -> int:
        """The number of runs."""
        return math.prod(len(self.values(axis)) for axis in (*self.groups, *self.axes))

    def cells(self) -> list[Cell]:
        """Every run, validated. Seeds vary slowest, so a first full table comes early."""
        order = sorted([*self.groups, *self.axes], key=lambda axis: axis != "seed")
        _check_size(self.size)
        points = itertools.product(*map(self.values, order))
        return [self.cell(dict(zip(order, point, strict=True))) for point in points]

    def cell(self, labels: dict[str, Any]) -> Cell:
        settings = self.settings
        for axis, groups in self.groups.items():
            settings = assign(settings, groups[labels[axis]])
        # "noise" before "noise.ratio", which changes it.
        swept = {axis: labels[axis] for axis in sorted(self.axes, key=lambda key: key.count("."))}
        is_clean = any(g[labels[axis]].get("noise") == [] for axis, g in self.groups.items())
        return Cell(labels, resolve(assign(settings, swept) | ({"noise": []} if is_clean else {})))

    def _picked(self, axis: str, names: list[Any]) -> dict[str, Settings]:
        groups = self.groups[axis]
        for name in map(str, names):
            if name not in groups:
                raise InputError(
                    f"{axis} has no group {name}; did you mean {nearest(name, groups)} "
                    f"(one of {', '.join(groups)})?",
                    axis,
                )
        return {str(name): groups[str(name)] for name in names}


def _anchored(table: dict[str, Any], folder: Path) -> Settings:
    # A table given for noise is the whole schedule, not a change to each band.
    table = {k: [v] if k == "noise" and isinstance(v, dict) else v for k, v in table.items()}
    return {key: anchor(key, value, folder) for key, value in flatten(table).items()}


def _is_groups(values: Any) -> bool:
    return isinstance(values, list) and any(
        isinstance(value, dict) and "name" in value for value in values
    )


def _groups(axis: str, tables: list[Any], folder: Path) -> dict[str, Settings]:
    groups = {}
    for table in tables:
        if not isinstance(table, dict) or "name" not in table or str(table["name"]) in groups:
            raise InputError(f"Give each group of sweep.{axis} a name of its own.", axis)
        settings = {key: value for key, value in table.items() if key != "name"}
        groups[str(table["name"])] = _anchored(settings, folder)
    return groups


def _covers(key: str, other: str) -> bool:
    """Whether setting `key` takes the place of `other`. A band's ratio and count are one amount."""
    key, other = (re.sub(r"^(noise\..*)count$", r"\1ratio", name) for name in (key, other))
    same_but_for_band = (
        re.sub(r"\.\d+\.", ".", key) == other or re.sub(r"\.\d+\.", ".", other) == key
    )
    return same_but_for_band or other == key or other.startswith(f"{key}.")


def _schedules(schedules: list[Any], changes: Settings) -> list[Any]:
    """An axis of whole noise schedules, each with the changes made."""
    changed = (assign({}, {"noise": schedule} | changes)["noise"] for schedule in schedules)
    return list({repr(schedule): schedule for schedule in changed}.values())


def _override(group: Settings, changes: Settings) -> Settings:
    """The group, no longer able to undo the changes. A clean control stays clean."""
    if group.get("noise") == []:
        return _override({key: group[key] for key in group if key != "noise"}, changes) | {
            "noise": []
        }
    kept = {key: group[key] for key in group if not any(_covers(new, key) for new in changes)}
    if any(_covers("noise", key) for key in kept):
        kept |= {key: value for key, value in changes.items() if key.startswith("noise.")}
    return kept


def _check_size(runs: int) -> None:
    if runs > MOST_RUNS:
        raise InputError(
            f"The sweep has {runs:,} runs and the limit is {MOST_RUNS:,}; shorten an axis."
        )
