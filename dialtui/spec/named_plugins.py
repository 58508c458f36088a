"""The plug-ins that the user has named with --plugin, which hold for any experiment opened."""

from collections.abc import Iterable
from pathlib import Path

from dialtui.spec.experiment import Experiment
from dialtui.spec.plugins import add_plugin
from dialtui.spec.settings import PLUGINS, offer

_digests: list[str] = []


def name_plugins(paths: Iterable[Path]) -> None:
    for plugin in map(add_plugin, paths):
        offer(plugin)
        _digests.append(plugin.digest)


def with_named_plugins(experiment: Experiment) -> Experiment:
    """They replace those that it was saved with, which may be earlier drafts of the same file."""
    if not _digests or experiment.values("mode") == ["regression"]:
        return experiment
    return experiment.set(PLUGINS, list(_digests))
