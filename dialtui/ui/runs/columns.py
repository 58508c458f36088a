"""The columns of the list of runs."""

import time
from collections.abc import Callable
from typing import NamedTuple

from textual.content import Content

from dialtui.ui.runs.record import Record
from dialtui.ui.states import marked
from dialtui.ui.words import MUTED, fitted, plain

_WIDE = 118
MARK_WIDTH = 4


class Column(NamedTuple):
    title: str
    width: int  # 0 takes what is left
    cell: Callable[[Record], Content]
    order: str = ""  # which a click on its title sorts by
    only_if_wide: bool = False


def _state(record: Record) -> Content:
    if record.state == "running":
        return marked("running", f"running {record.status.step / max(1, record.facts.steps):.0%}")
    return marked(record.state, record.state)


def _validation(record: Record) -> Content:
    validation = record.facts.validation
    return plain("" if validation is None else f"{validation:.1f}")


def _test(record: Record) -> Content:
    if record.status.message:
        return plain(record.status.message, "$error")
    return plain("  ".join(f"{n}-shot {accuracy:.1f}" for n, accuracy in record.facts.accuracies))


def _launched(record: Record) -> Content:
    return plain(time.strftime("%d %b %H:%M", time.localtime(record.launched)), MUTED)


_COLUMNS = (
    Column("Run", 6, lambda record: plain(record.id[:6], MUTED)),
    Column("State", 14, _state, "state"),
    Column("Method", 0, lambda record: plain(record.facts.title), "method"),
    Column("Data", 13, lambda record: plain(record.facts.data), "data"),
    Column("Noise", 5, lambda record: plain(f"{record.facts.noise:.0%}"), "noise"),
    Column("Seed", 4, lambda record: plain(str(record.facts.seed)), "seed"),
    Column("Steps", 9, lambda record: plain(f"{record.facts.steps:,}"), only_if_wide=True),
    Column("Val", 5, _validation, "validation"),
    Column("Test", 25, _test, only_if_wide=True),
    Column("Launched", 12, _launched, "latest", only_if_wide=True),
)


def columns_for(width: int) -> list[Column]:
    shown = [column for column in _COLUMNS if width >= _WIDE or not column.only_if_wide]
    left = width - 1 - MARK_WIDTH - sum(column.width + 1 for column in shown)
    return [column._replace(width=column.width or max(8, left)) for column in shown]


def line_of(record: Record, columns: list[Column], selected: bool) -> Content:
    mark = plain("[x] ", "bold $accent") if selected else plain("[ ] ", "$rule")
    if record.facts.entry is None:
        columns = [*columns[:2], columns[2]._replace(width=len(record.facts.title))]
    return mark + Content(" ").join(fitted(c.cell(record), c.width) for c in columns)
