"""Themes and ASCII mode. The colours are from the 256, and stay apart where there are only 16."""

from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme

from dialtui import atomic
from dialtui.home import home
from dialtui.ui.ascii import as_ascii

DARK = Theme(
    name="dialtui-dark",
    primary="#5fd7ff",
    secondary="#ff87ff",
    accent="#ffd75f",
    success="#5fd75f",
    warning="#ffd75f",
    error="#ff5f5f",
    foreground="#e4e4e4",
    background="#121212",
    surface="#1c1c1c",
    panel="#262626",
    variables={"muted": "#949494", "rule": "#585858", "input-selection-background": "#005f87"},
)
LIGHT = Theme(
    name="dialtui-light",
    primary="#005fd7",
    secondary="#af00af",
    accent="#af5f00",
    success="#008700",
    warning="#af5f00",
    error="#d70000",
    foreground="#1c1c1c",
    background="#ffffff",
    surface="#eeeeee",
    panel="#dadada",
    dark=False,
    variables={"muted": "#626262", "rule": "#9e9e9e", "input-selection-background": "#87d7ff"},
)


@dataclass
class Appearance:
    light: bool = False
    ascii: bool = False

    @classmethod
    def saved(cls) -> Self:
        try:
            return cls(**atomic.read_json(_path()))
        except (OSError, ValueError, TypeError):
            return cls()

    def save(self) -> None:
        with suppress(OSError):  # it still holds until the workbench closes
            atomic.write_json(_path(), asdict(self), durable=False)

    @property
    def theme(self) -> str:
        return (LIGHT if self.light else DARK).name


class AsciiOnly(LineFilter):
    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(as_ascii(text), style) for text, style, _ in segments]


def _path() -> Path:
    return home() / "appearance.json"
