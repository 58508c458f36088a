"""The list of runs, under its filter and the titles of its columns."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from dialtui.phrases import counted
from dialtui.ui.background import Slow
from dialtui.ui.entry import Entry
from dialtui.ui.keys import key
from dialtui.ui.listing import Listing
from dialtui.ui.runs.columns import MARK_WIDTH, Column, columns_for, line_of
from dialtui.ui.runs.ledger import Ledger
from dialtui.ui.runs.record import Record
from dialtui.ui.runs.shortlist import Query, Shortlist
from dialtui.ui.words import MUTED, Words, clickable, fitted, plain


class Filter(Entry):
    BINDINGS: ClassVar = [
        key("enter", "finish(True)", label="keep"),
        key("escape", "finish(False)", label="clear"),
    ]

    def start(self) -> None:
        self.display = True
        self.screen.set_focus(self)

    async def action_finish(self, keep: bool) -> None:
        self.value = await self.typed() if keep else ""
        self.screen.set_focus(None)
        self.display = bool(self.value)


class RunTable(Vertical):
    def __init__(self, ledger: Ledger, shortlist: Shortlist, on_news: Callable[[], object]) -> None:
        super().__init__(classes="box")
        self.filter = Filter(placeholder="Words that a run must have: dial gamma=0.3 40% done")
        self.filter.display = False
        self._ledger, self._shortlist = ledger, shortlist
        self._titles, self._list = Words(id="titles"), Listing()
        self._found = Slow[tuple[Query, list[str]]](self, on_news)
        self._applied: Query | None = None
        self._names: object = None

    @property
    def is_filtering(self) -> bool:
        """Whether the list is still that of an earlier filter."""
        return self._applied is None or self._applied.filter != self.filter.value

    def compose(self) -> ComposeResult:
        yield self.filter
        yield self._titles
        yield self._list

    def show(self, records: dict[str, Record]) -> None:
        shortlist = self._shortlist
        shortlist.query = query = shortlist.query._replace(filter=self.filter.value)
        found = self._found.ask((query, self._ledger.revision), partial(_find, query, records))
        applied, ids = found or (None, [])
        shortlist.take([id for id in ids if id in records], from_top=applied != self._applied)
        shortlist.selected = {id: None for id in shortlist.selected if id in records}
        self._applied, ids, columns = applied, shortlist.ids, columns_for(self.app.size.width - 2)
        self._titles.show(" " * (MARK_WIDTH + 1) + Content(" ").join(map(_title, columns)))
        self._list.show(
            len(ids),
            shortlist.cursor,
            lambda n: line_of(records[ids[n]], columns, ids[n] in shortlist.selected),
        )
        title = f"{len(ids):,} of " * bool(query.filter) + counted(len(records), "run")
        selected = f"{len(shortlist.selected):,} selected · " * bool(shortlist.selected)
        subtitle = f"{selected}by {query.order}" + ", reversed" * query.reverse
        if (names := (title, subtitle)) != self._names:
            self._names = self.border_title, self.border_subtitle = names


def _find(query: Query, records: dict[str, Record]) -> tuple[Query, list[str]]:
    return query, query.apply(records.values())


def _title(column: Column) -> Content:
    title = fitted(plain(column.title, f"bold {MUTED}"), column.width)
    return clickable(title, f"screen.order_by({column.order!r})") if column.order else title
