"""Which runs are listed, in what order, and which of them are selected."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dialtui.ui.listing import within
from dialtui.ui.runs.record import Record, searchable


def _queue_first(record: Record) -> tuple[int, float]:
    rank = {"running": 0, "queued": 1}.get(record.status.state, 2)
    return rank, record.launched if record.status.active else -record.launched


def _best_first(record: Record) -> tuple[bool, str, float]:
    """An accuracy and an NLL cannot be ranked together, so each mode is ranked apart."""
    facts = record.facts
    return facts.validation is None, facts.mode, -facts.merit


ORDERS: dict[str, Callable[[Record], Any]] = {
    "latest": _queue_first,
    "validation": _best_first,
    "method": lambda record: (record.facts.title, record.facts.seed),
    "data": lambda record: record.facts.data,
    "noise": lambda record: record.facts.noise,
    "seed": lambda record: record.facts.seed,
    "state": lambda record: record.state,
}


def _pattern(word: str) -> re.Pattern[str]:
    """Numbers match whole: 0% is not 40%, and seed=1 is not seed=10. An id may be begun."""
    before = r"(?<!\d)" if word.endswith("%") else ""
    after = r"(?![\d.])" if re.search(r"=[\d.]*\d$", word) else ""
    return re.compile(before + re.escape(word) + after)


class Query(NamedTuple):
    filter: str = ""
    order: str = "latest"
    reverse: bool = False

    def apply(self, records: Iterable[Record]) -> list[str]:
        """Slow the first time that it needs every run's facts."""
        patterns = [_pattern(word) for word in searchable(self.filter).split()]
        found = [record for record in records if all(p.search(record.words) for p in patterns)]
        found.sort(key=_queue_first)
        found.sort(key=ORDERS[self.order], reverse=self.reverse)
        return [record.id for record in found]


@dataclass
class Shortlist:
    query: Query = field(default_factory=Query)
    ids: list[str] = field(default_factory=list)
    selected: dict[str, None] = field(default_factory=dict)  # in the order of choosing
    cursor: int = 0

    @property
    def current(self) -> str | None:
        return self.ids[self.cursor] if self.ids else None

    @property
    def chosen(self) -> list[str]:
        """The selected runs, or else the one at the cursor."""
        return list(self.selected) or self.ids[self.cursor : self.cursor + 1]

    def take(self, ids: list[str], from_top: bool) -> None:
        """Once it has left the top, the cursor stays on its run while others come and go."""
        current, self.ids = self.current, ids
        if from_top or not self.cursor:
            self.cursor = 0
        else:
            self.move_to(ids.index(current) if current in ids else self.cursor)

    def move_to(self, position: int) -> None:
        self.cursor = within(position, len(self.ids))

    def toggle(self) -> None:
        if self.current in self.selected:
            del self.selected[self.current]
        elif self.current:
            self.selected[self.current] = None

    def toggle_all(self) -> None:
        is_all = all(id in self.selected for id in self.ids)
        self.selected = {} if is_all else self.selected | dict.fromkeys(self.ids)
