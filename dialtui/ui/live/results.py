"""The experiment's table, which fills in as its runs end."""

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from dialtui.phrases import printable
from dialtui.report.table import ResultTable, result_table
from dialtui.ui.live.watch import Watch


class Results(VerticalScroll, can_focus=False):
    BORDER_TITLE = "Results"

    def __init__(self) -> None:
        super().__init__()
        self._table = Static()
        self._shown: object = None

    def compose(self) -> ComposeResult:
        yield self._table

    def show(self, watch: Watch) -> None:
        state = (id(watch.plan), [status.state == "done" for status in watch.statuses])
        if watch.plan and state != self._shown:
            self._shown = state
            try:
                self._table.update(_rendered(result_table(watch.plan), watch.plan.missing))
            except (OSError, ValueError) as error:
                self._table.update(Text(printable(f"Cannot read a result: {error}")))


def _rendered(results: ResultTable, missing: dict[str, str]) -> Group:
    table = Table(box=None, pad_edge=False, expand=True)
    table.add_column(results.header[0], overflow="fold", ratio=1)
    for title in results.header[1:]:
        table.add_column(title, justify="right", no_wrap=True)
    for row in results.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    notes = " ".join([*results.notes, *missing.values()])
    return Group(table, Text(), Text(printable(notes), "dim"))
