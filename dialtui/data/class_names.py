"""Class names as people type them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from dialtui.phrases import counted, some_of


class ClassFinder:
    """Matches exactly, or else without regard to letter case, spaces, hyphens and underscores."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._exact = {name: label for label, name in enumerate(classes)}
        uses = Counter(map(loose, classes))
        self._loose = {loose(n): label for n, label in self._exact.items() if uses[loose(n)] == 1}

    def __call__(self, name: str) -> int | None:
        label = self._exact.get(name)
        return self._loose.get(loose(name)) if label is None else label


def loose(name: str) -> str:
    loose = re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold()).strip()
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", loose)  # a spreadsheet makes 7 or 7.0 of 007


def look_alikes(train: Sequence[str], test: Sequence[str]) -> list[str]:
    """A warning, if any. It is no refusal, since "A" and "a" may well be two classes."""
    trained = set(map(loose, train))
    if not (shared := [name for name in test if loose(name) in trained]):
        return []
    return [
        f"Training has the names of {counted(len(shared), 'test class')} ({some_of(shared)}); if "
        "they are the same classes, the test is not few-shot, so give each one name and split."
    ]


def respellings(classes: Iterable[str]) -> list[str]:
    """A warning, if any, of one class that may have been split by how its name was typed."""
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(classes):
        spellings.setdefault(loose(name), []).append(repr(name))
    groups = [" and ".join(names) for names in spellings.values() if len(names) > 1]
    note = f"These count as different classes; merge any that are one: {some_of(groups)}."
    return [note] if groups else []
