"""Class names as they are typed in a table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence


class ClassFinder:
    """Matches exactly, or else without regard to letter case, spaces, hyphens and underscores."""

    def __init__(self, classes: Sequence[str]) -> None:
        self._exact = {name: label for label, name in enumerate(classes)}
        uses = Counter(map(_loose, classes))
        self._loose = {_loose(n): label for n, label in self._exact.items() if uses[_loose(n)] == 1}

    def __call__(self, name: str) -> int | None:
        label = self._exact.get(name)
        return self._loose.get(_loose(name)) if label is None else label


def _loose(name: str) -> str:
    loose = re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFC", name).casefold())
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", loose)  # a spreadsheet makes 7 or 7.0 of 007
