"""The columns of the list of runs."""

from collections.abc import Callable
from typing import NamedTuple

from textual.content import Content

from dialtui.phrases import moment
from dialtui.ui.measures import MEASURES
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
    if (validation := record.facts.validation) is None:
        return Content()
    _, unit, decimals = MEASURES[record.facts.mode]
    return plain(f"{validation:.{decimals - 1}f}{unit}")


def _test(record: Record) -> Content:
    if record.status.message or not record.facts.tests:
        return plain(record.status.message, "$error")
    prefix, _, decimals = MEASURES[record.facts.mode]
    figures = (f"{test.name} {test.value:.{decimals - 1}f}" for test in record.facts.tests)
    return plain(prefix + "  ".join(figures))


def _launched(record: Record) -> Content:
    return plain(moment(record.launched), MUTED)


_COLUMNS = (
    Column("Run", 6, lambda record: plain(record.id[:6], MUTED)),
    Column("State", 14, _state, "state"),
    Column("Method", 0, lambda record: plain(record.facts.title), "method"),
    Column("Data", 13, lambda record: plain(record.facts.data), "data"),
    Column("Noise", 5, lambda record: plain(f"{record.facts.noise:.0%}"), "noise"),
    Column("Seed", 4, lambda record: plain(str(record.facts.seed)), "seed"),
    Column("Steps", 9, lambda record: plain(f"{record.facts.steps:,}"), only_if_wide=True),
    Column("Val", 6, _validation, "validation"),
    Column("Test", 26, _test, only_if_wide=True),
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
