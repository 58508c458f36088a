"""Runs gathered over their seeds, and the settings in which the groups differ."""

from collections.abc import Iterator
from dataclasses import dataclass

from textual.content import Content

from dialtui.phrases import counted
from dialtui.runs.plan import PlannedRun
from dialtui.runs.titles import NAMED_IN_TITLE, describe, value_title
from dialtui.spec.settings import Settings, flatten
from dialtui.ui.plots.figure import Tone, look
from dialtui.ui.words import MUTED, joined, plain

_COLOURS: dict[Tone, str] = {
    "first": "$primary",
    "second": "$accent",
    "third": "$success",
    "fourth": "$secondary",
    "fifth": "$error",
}
_MOST_IN_TITLE = 2
_TOLD_FIRST = ("mode", "method", "noise", "data", "tasks", "model", "curriculum")


@dataclass
class Group:
    settings: Settings  # those in effect
    entries: list[PlannedRun]


def grouped(entries: list[PlannedRun], over_seeds: bool) -> list[Group]:
    groups: dict[str, Group] = {}
    for entry in entries:
        settings = _in_effect(entry)
        if over_seeds:
            del settings["seed"]
        name = repr(settings) if over_seeds else str(entry.run and entry.run.id)
        groups.setdefault(name, Group(settings, [])).entries.append(entry)
    return list(groups.values())


def differing(groups: list[Group]) -> list[str]:
    """A setting that only one method reads is no difference, unless that method's runs vary it."""

    def values(key: str) -> set[str]:
        reading = (group for group in groups if group.entries[0].spec.has_effect(key))
        return {repr(group.settings.get(key)) for group in reading}

    keys = dict.fromkeys(key for group in groups for key in group.settings)
    return [key for key in keys if len(values(key)) > 1]


def titles_of(groups: list[Group]) -> list[str]:
    """Each says how it differs from the others of its mode."""
    modes = [group.settings["mode"] for group in groups]
    keys = {
        mode: differing([g for g in groups if g.settings["mode"] == mode]) for mode in set(modes)
    }
    return [_title(group, keys[mode]) for group, mode in zip(groups, modes, strict=True)]


def _title(group: Group, keys: list[str]) -> str:
    told = [key for key in keys if key in group.settings and not key.startswith("train.")]
    labels = {key: group.settings[key] for key in told if key not in NAMED_IN_TITLE}
    spec = group.entries[0].spec
    title = describe(spec, dict(list(labels.items())[:_MOST_IN_TITLE]))
    seeds = f" ×{len(group.entries)}" if len(group.entries) > 1 else ""
    return ("fork: " if spec.train.parent else "") + title + seeds


def diff_lines(groups: list[Group]) -> Iterator[Content]:
    """With one group, all of its settings."""
    if len(groups) == 1:
        seeds = [entry.spec.seed for entry in groups[0].entries]
        yield plain(f"{counted(len(seeds), 'seed')}: ", MUTED) + plain(", ".join(map(str, seeds)))
        for key, value in groups[0].settings.items():
            yield plain(f"{key} ", MUTED) + plain(value_title(value))
        return
    keys = differing(groups)
    for key in keys:
        tags: dict[str, list[Content]] = {}
        for number, group in enumerate(groups):
            tag, tone = look(number)
            value = value_title(group.settings.get(key, "-"))
            tags.setdefault(value, []).append(plain(tag, f"bold {_COLOURS.get(tone, '')}".strip()))
        yield plain(key, MUTED)
        yield " " + joined((Content().join(t) + plain(f" {v}") for v, t in tags.items()), "  ")
    if not keys:
        yield plain("Their settings are alike, so their data must have differed.", MUTED)


def _in_effect(entry: PlannedRun) -> Settings:
    settings = flatten(entry.spec.document())
    for number, band in enumerate(settings.pop("noise", []), 1):
        settings |= flatten(band, f"noise.{number}.")
    first = sorted(settings, key=lambda key: not key.startswith(_TOLD_FIRST))
    return {key: settings[key] for key in first if entry.spec.has_effect(key)}
