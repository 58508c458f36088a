"""One thing that can be chosen from a list."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    label: str
    choose: Callable[[], object]  # which may be a coroutine function
    note: str = ""  # beside the label
    detail: str = ""  # below the list, while the cursor is on it


def matching(options: list[Option], text: str) -> list[Option]:
    """Those that hold every word: the exact label or key first, then those with them in theirs."""
    words = _bare(text).split()

    def holds(*parts: str) -> bool:
        whole = _bare(" ".join(parts))
        return all(word in whole for word in words)

    def is_exact(label: str) -> bool:
        bare = _bare(label)
        return words in (bare.split(), [bare.rpartition(".")[2]])

    found = [option for option in options if holds(option.label, option.note, option.detail)]
    return sorted(found, key=lambda option: (not is_exact(option.label), not holds(option.label)))


def _bare(text: str) -> str:
    """Without letter case or accents."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold()))
