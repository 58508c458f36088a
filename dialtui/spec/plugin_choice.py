"""Which plug-ins an experiment may choose from."""

from collections.abc import Iterable
from pathlib import Path

from dialtui.spec.experiment import Experiment
from dialtui.spec.plugins import PLUGINS, Plugin, add_plugin, is_stored, stored_plugin
from dialtui.spec.schema import as_list
from dialtui.spec.settings import offer


def offer_plugins(paths: Iterable[Path]) -> list[str]:
    """Their digests."""
    plugins = list(map(add_plugin, paths))
    for plugin in plugins:
        offer(plugin)
    return [plugin.digest for plugin in plugins]


def with_plugins(experiment: Experiment, digests: list[str]) -> Experiment:
    """Each replaces any that it was saved with for the same name, such as an earlier draft."""
    if not digests or experiment.values("mode") == ["regression"]:
        return experiment
    named = {name for digest in digests for name in stored_plugin(digest).names}
    others = (plugin for plugin in saved_plugins(experiment) if named.isdisjoint(plugin.names))
    return experiment.set(PLUGINS, [*digests, *(plugin.digest for plugin in others)])


def saved_plugins(experiment: Experiment) -> list[Plugin]:
    digests = map(str, as_list(experiment.settings.get(PLUGINS, [])))
    return [stored_plugin(digest) for digest in digests if is_stored(digest)]
