"""What a plug-in imports. docs/extending.md shows how."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import Field

from dialtui.engine.adam import Adam
from dialtui.engine.fewshot.cleansing import Cleansing, cleansed_loss
from dialtui.engine.fewshot.episodic import Episodic, per_query
from dialtui.engine.fewshot.methods.dial import Dial
from dialtui.engine.fewshot.methods.plain import Plain
from dialtui.engine.fewshot.methods.spl import Spl
from dialtui.engine.fewshot.tasks import query_labels, query_losses
from dialtui.spec.section import Section as Settings

__all__ = [
    "Adam",
    "Cleansing",
    "Dial",
    "Episodic",
    "Field",
    "Plain",
    "Settings",
    "Spl",
    "backbone",
    "cleansed_loss",
    "method",
    "per_query",
    "query_labels",
    "query_losses",
]

Declared = TypeVar("Declared", bound=Callable[..., Any])


@dataclass(frozen=True)
class Entry:
    kind: str  # "methods" or "backbones"
    name: str
    title: str
    settings: type[Settings]


def method(
    name: str, title: str = "", settings: type[Settings] = Settings, capturable: bool = False
) -> Callable[[Declared], Declared]:
    """Declares a subclass of Episodic, or of a built-in method, whose settings it then shares."""
    return _marking(Entry("methods", name, title or name, settings), capturable)


def backbone(
    name: str, settings: type[Settings] = Settings, capturable: bool = False
) -> Callable[[Declared], Declared]:
    """Declares a function of ([method] table, images' side, norm) that gives (module, width)."""
    return _marking(Entry("backbones", name, name, settings), capturable)


def _marking(entry: Entry, capturable: bool) -> Callable[[Declared], Declared]:
    def mark(declared: Declared) -> Declared:
        for attribute, value in (("plugin_entry", entry), ("capturable", capturable)):
            setattr(declared, attribute, value)
        return declared

    return mark
