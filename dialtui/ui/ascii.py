"""The workbench's characters as ASCII, cell for cell, for fonts and terminals that lack them."""

import os
import sys

from rich.cells import cell_len

_STAND_INS = {
    "-": "─–▔",
    "=": "━",
    "|": "│┊▏▕▎▊▌▐",
    "+": "┤╭╮╰╯┌┐└┘",
    "_": "▁▂▃",
    "#": "▄▅▆▇█▀■",
    ":": "░",
    "*": "•●",
    ".": "·",
    "o": "○",
    "x": "×✗",
    "v": "✓▼↓√",
    "^": "▲↑",
    "<": "‹←",
    ">": "›→▸",
    "~": "…±",
    "a": "α",
    "b": "β",
    "g": "γ",
    "l": "λ",
    "s": "σ",
    "d": "Δ",
    "t": "†",
    "c": "‡",
}
_UPPER_DOTS, _LOWER_DOTS = 0b00011011, 0b11100100


def _dots(pattern: int) -> str:
    return " '.:"[bool(pattern & _UPPER_DOTS) + 2 * bool(pattern & _LOWER_DOTS)]


_TABLE = {ord(fancy): plain for plain, group in _STAND_INS.items() for fancy in group} | {
    0x2800 + pattern: _dots(pattern) for pattern in range(256)
}


def as_ascii(text: str) -> str:
    text = text.translate(_TABLE)
    return (
        text if text.isascii() else "".join(c if c.isascii() else "?" * cell_len(c) for c in text)
    )


def needs_ascii() -> bool:
    encoding = getattr(sys.__stdout__, "encoding", "utf-8")
    return os.environ.get("DIALTUI_ASCII", "0") not in ("", "0") or "utf" not in encoding.lower()
