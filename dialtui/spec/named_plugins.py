"""The plug-ins that the user has named with --plugin, which hold for any experiment opened."""

from collections.abc import Iterable
from pathlib import Path

from dialtui.phrases import some_of
from dialtui.spec.experiment import Experiment
from dialtui.spec.plugin_choice import offer_plugins, saved_plugins, with_plugins

_digests: list[str] = []


def stale_copies(experiment: Experiment) -> list[str]:
    """A note on the plug-ins that come from a saved preset, and not from their files."""
    names = [n for p in saved_plugins(experiment) if p.digest not in _digests for n in p.names]
    note = f"Using the stored copy of {some_of(names)}; --plugin FILE takes a file as it is now."
    return [note] * bool(names)


def name_plugins(paths: Iterable[Path]) -> None:
    _digests.extend(offer_plugins(paths))


def with_named_plugins(experiment: Experiment) -> Experiment:
    return with_plugins(experiment, list(_digests))
