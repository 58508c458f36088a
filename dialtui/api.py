"""dialtui from Python: run an experiment, and load its results and models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialtui.errors import InputError
from dialtui.headless.follow import follow, wait
from dialtui.headless.preparing import announce, prepare
from dialtui.headless.report_commands import check_format
from dialtui.models.lookup import finished_run
from dialtui.report.formats import render
from dialtui.report.formats.json import records
from dialtui.report.results import make_report
from dialtui.runs import control, history
from dialtui.runs.devices import check_placement, choose_placement
from dialtui.runs.events import EventReader
from dialtui.runs.folder import Run as Folder
from dialtui.runs.plan import Plan
from dialtui.spec.experiment import Experiment
from dialtui.spec.plugin_choice import offer_plugins, with_plugins
from dialtui.spec.preset_files import load_preset

__all__ = ["InputError", "Results", "Run", "load", "run"]


@dataclass(frozen=True)
class Run:
    id: str
    labels: dict[str, Any]  # its place in the sweep

    @property
    def status(self) -> str:
        return Folder(self.id).status().state

    @property
    def spec(self) -> dict[str, Any]:
        return Folder(self.id).request().spec.document()

    @property
    def metrics(self) -> dict[str, Any]:
        """Empty until it is done."""
        return Folder(self.id).metrics() or {}

    def curves(self) -> dict[str, tuple[NDArray[np.int64], NDArray[np.float64]]]:
        """Each series so far, as its steps and its values."""
        reader = EventReader(Folder(self.id).events_path)
        reader.poll()
        return {name: (np.array(s.steps), np.array(s.values)) for name, s in reader.series.items()}

    def model(self, device: str = "cpu") -> Any:
        """The tested weights, as a Classifier or a Regressor. Only this imports torch."""
        from dialtui.engine.models import load_model

        return load_model(finished_run(self.id), device)


class Results:
    """A view of run folders, so it fills in as runs end."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.id = plan.id
        self.runs = [Run(entry.run.id, entry.labels) for entry in plan.entries if entry.run]

    def table(self, format: str = "text") -> str:
        return render(make_report(self._plan), check_format(format))

    def records(self) -> list[dict[str, Any]]:
        """Means and intervals over seeds, as `report --format json` gives them."""
        return list(records(make_report(self._plan)))

    def __repr__(self) -> str:
        return self.table()


def run(
    preset: str | PathLike[str] | None = None,
    set: Mapping[str, Any] | None = None,
    sweep: Mapping[str, Sequence[Any] | NDArray[Any]] | None = None,
    *,
    plugins: str | PathLike[str] | Iterable[str | PathLike[str]] = (),
    device: str = "auto",
    jobs: int | None = None,
    cluster: str | None = None,
    detach: bool = False,
) -> Results:
    """As the command line does. An interrupt stops the runs, and the same call resumes them."""
    placement = choose_placement(device, jobs, cluster)
    files = [plugins] if isinstance(plugins, str | PathLike) else plugins
    digests = offer_plugins(map(Path, files))
    experiment = with_plugins(load_preset(str(preset)) if preset else Experiment(), digests)
    for key, values in (sweep or {}).items():
        experiment = experiment.sweep(key, _plain(values))
    for key, value in (set or {}).items():
        experiment = experiment.set(key, _plain(value))
    check_placement(placement)
    plan = prepare(experiment)
    if not plan.runs:
        raise InputError(" ".join(plan.missing.values()))
    announce(plan, placement)
    control.launch(plan, placement)
    if not detach:
        try:
            follow(plan)
        except KeyboardInterrupt:
            control.stop(plan.runs)
            wait(plan.runs)
            raise
    return Results(plan)


def load(id: str) -> Results:
    """A stored experiment or run. A prefix of its id will do."""
    return Results(history.find(id))


def _plain(value: Any) -> Any:
    """As TOML would give it."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return str(value) if isinstance(value, PathLike) else value
