"""Changes to an experiment's noise schedule that keep its sweeps on the right bands."""

import statistics
from contextlib import suppress
from dataclasses import replace
from typing import Any

from dialtui.errors import InputError
from dialtui.spec.experiment import Experiment
from dialtui.spec.settings import assign
from dialtui.ui.compose.draft import with_values

Bands = list[dict[str, Any]]
NEW_RATIO = 0.2
_RIVAL = {"ratio": "count", "count": "ratio"}


def bands_of(experiment: Experiment) -> Bands:
    """The first run's schedule as it was written, valid or not."""
    settings = experiment.settings
    axes = sorted(filter(_is_noise, experiment.axes), key=lambda key: key.count("."))
    with suppress(InputError):  # the draft reports it
        for groups in experiment.groups.values():
            settings = assign(settings, next(iter(groups.values())))
        settings = assign(settings, {key: experiment.axes[key][0] for key in axes})
    return list(settings.get("noise", []))


def band_key(experiment: Experiment, band: int, name: str) -> str:
    """The key of a band's field. A sweep over every band's field decides, where there is one."""
    general = f"noise.{name}"
    return general if general in experiment.axes else f"noise.{band + 1}.{name}"


def with_band_values(experiment: Experiment, band: int, name: str, values: list[Any]) -> Experiment:
    if "noise" in experiment.axes:
        experiment = _with_schedule(experiment, bands_of(experiment))
    key, rival = band_key(experiment, band, name), _RIVAL.get(name)
    if values and rival:
        beaten = band_key(experiment, band, rival)
        axes = {axis: swept for axis, swept in experiment.axes.items() if axis != beaten}
        experiment = replace(experiment, axes=axes)
    elif rival and name not in bands_of(experiment)[band]:
        return experiment  # clearing it would clear the amount that is in use
    return with_values(experiment, key, values)


def with_new_band(experiment: Experiment, owners: list[int]) -> Experiment:
    """A band on the clean classes or, without any, on half of the widest band's.

    `owners` gives each class's band, or -1. It is empty while the data is unknown.
    """
    bands = bands_of(experiment)
    classes = "all"
    if bands and owners:
        donor = -1 if -1 in owners else statistics.mode(owners)
        labels = [label for label, owner in enumerate(owners) if owner == donor]
        if donor >= 0 and (half := len(labels) // 2):
            bands[donor] = bands[donor] | {"classes": _positions(labels[:half])}
            labels = labels[half:]
        classes = _positions(labels)
    return _with_schedule(experiment, [*bands, {"classes": classes, "ratio": NEW_RATIO}])


def without_band(experiment: Experiment, band: int) -> Experiment:
    bands = bands_of(experiment)
    del bands[band]
    axes = {}
    for key, values in experiment.axes.items():
        match key.split("."):
            case ["noise", number, name] if int(number) > band + 1:
                axes[f"noise.{int(number) - 1}.{name}"] = values
            case ["noise", number, _] if int(number) == band + 1:
                pass
            case _:
                axes[key] = values
    return _with_schedule(replace(experiment, axes=axes), bands)


def _with_schedule(experiment: Experiment, bands: Bands) -> Experiment:
    kept = {key: axis for key, axis in experiment.axes.items() if key.startswith("noise.")}
    experiment = experiment.set("noise", bands)
    return replace(experiment, axes=experiment.axes | kept) if bands else experiment


def _is_noise(key: str) -> bool:
    return key.partition(".")[0] == "noise"


def _positions(labels: list[int]) -> str:
    """Labels 0, 1, 2 and 6 are positions '1-3,7'."""
    members = set(labels)
    firsts = [label + 1 for label in labels if label - 1 not in members]
    lasts = [label + 1 for label in labels if label + 1 not in members]
    return ",".join(str(a) if a == b else f"{a}-{b}" for a, b in zip(firsts, lasts, strict=True))
