"""One thing that can be chosen from a list."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    label: str
    choose: Callable[[], object]  # which may be a coroutine function
    note: str = ""  # beside the label
    detail: str = ""  # below the list, while the cursor is on it


def matching(options: list[Option], text: str) -> list[Option]:
    """Those that hold every word, the exact label first, then those with them in theirs."""
    words = text.casefold().split()

    def holds(*parts: str) -> bool:
        return all(word in " ".join(parts).casefold() for word in words)

    found = [option for option in options if holds(option.label, option.note, option.detail)]
    return sorted(found, key=lambda o: (o.label.casefold().split() != words, not holds(o.label)))
