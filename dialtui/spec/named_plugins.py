"""The plug-ins that the user has named with --plugin, which hold for any experiment opened."""

from collections.abc import Iterable
from pathlib import Path

from dialtui.spec.experiment import Experiment
from dialtui.spec.plugins import PLUGINS, add_plugin
from dialtui.spec.settings import offer

_digests: list[str] = []


def offer_plugins(paths: Iterable[Path]) -> list[str]:
    """Their digests."""
    plugins = list(map(add_plugin, paths))
    for plugin in plugins:
        offer(plugin)
    return [plugin.digest for plugin in plugins]


def with_plugins(experiment: Experiment, digests: list[str]) -> Experiment:
    """They replace those that it was saved with, which may be earlier drafts of the same file."""
    if not digests or experiment.values("mode") == ["regression"]:
        return experiment
    return experiment.set(PLUGINS, digests)


def name_plugins(paths: Iterable[Path]) -> None:
    _digests.extend(offer_plugins(paths))


def with_named_plugins(experiment: Experiment) -> Experiment:
    return with_plugins(experiment, list(_digests))
