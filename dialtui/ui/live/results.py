"""The experiment's table, which fills in as its runs end."""

from collections.abc import Iterator

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from dialtui.report.formats import text
from dialtui.report.results import make_report
from dialtui.runs.plan import Plan
from dialtui.ui.live.watch import Watch
from dialtui.ui.words import MUTED, Words, plain


class Results(VerticalScroll, can_focus=False):
    BORDER_TITLE = "Results"

    def __init__(self) -> None:
        super().__init__()
        self._text = Words()
        self._plan: Plan | None = None
        self._done: list[bool] = []

    def compose(self) -> ComposeResult:
        yield self._text

    def show(self, watch: Watch) -> None:
        done = [status.state == "done" for status in watch.statuses]
        if watch.plan is not self._plan or done != self._done:
            self._plan, self._done = watch.plan, done
            self._fill()

    def on_resize(self) -> None:
        self._fill()

    def _fill(self) -> None:
        if self._plan:
            try:
                self._text.show(*_lines(self._plan, self.size.width - 1))  # less the scroll bar
            except (OSError, ValueError) as error:
                self._text.show(plain(f"Cannot read a result: {error}", "$error"))


def _lines(plan: Plan, width: int) -> Iterator[Content]:
    yield from map(plain, text.render(make_report(plan), width).splitlines())
    yield from (plain(note, MUTED) for note in plan.missing.values())
