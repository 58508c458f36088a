"""The experiment's table, which fills in as its runs end."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content

from dialtui.report.cells import BEST
from dialtui.report.chart import Chart
from dialtui.report.charts import charts
from dialtui.report.formats import text
from dialtui.report.notes import notes
from dialtui.report.results import Report, make_report
from dialtui.runs.plan import Plan
from dialtui.ui.background import Slow
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.live.watch import Watch
from dialtui.ui.measures import MEASURES
from dialtui.ui.words import MUTED, Words, plain


class Findings(NamedTuple):
    lines: list[Content]
    report: Report | None
    charts: list[Chart]


class ReportTable(VerticalScroll, can_focus=False):
    BORDER_TITLE = "Results"

    def __init__(self, on_news: Callable[[], object] = lambda: None) -> None:
        super().__init__()
        self._text, self._on_news = Words(), on_news
        self._findings = Slow[Findings](self, self._take_news)
        self._watch: Watch | None = None
        self.brief = True

    @property
    def findings(self) -> Findings | None:
        return self._findings.answer

    def compose(self) -> ComposeResult:
        yield self._text

    def on_resize(self) -> None:
        self._take_news()

    def show(self, watch: Watch) -> None:
        self._watch = watch
        width = self.size.width - 1  # less the scroll bar
        if watch.plan and width > 0:
            question = (watch.plan, [status.state for status in watch.statuses], width, self.brief)
            find = partial(_find, watch.plan, width, self.brief)
            if findings := self._findings.ask(question, find):
                self._text.show(*findings.lines)

    def _take_news(self) -> None:
        if self._watch:
            self.show(self._watch)
            self._on_news()


def _find(plan: Plan, width: int, brief: bool) -> Findings:
    try:
        report = make_report(plan)
        return Findings(list(_lines(report, width, brief)), report, charts(report))
    except UNREADABLE as error:
        return Findings([plain(f"Cannot read a result: {reason(error)}", "$error")], None, [])


def _lines(report: Report, width: int, brief: bool) -> Iterator[Content]:
    best = [result for result in report.results if result.best]
    for result in best:
        name = ", ".join(filter(None, (result.column, result.row)))
        prefix, unit, decimals = MEASURES[result.spec.mode]
        figure = f"{prefix}{result.validation:.{decimals}f}{unit}"
        yield plain(f"{BEST} Best by validation: {name} ({figure})", "bold $success")
    remarks = [*notes(report), text.MORE]
    rows = tuple(f"{result.row} {BEST}" for result in best)
    for line in text.render(report, width, brief).splitlines():
        is_quiet = line in remarks or not line.strip("- ")
        is_best = line.lstrip().startswith(rows)
        yield plain(line, "$success" if is_best else MUTED if is_quiet else "")
    yield from (plain(note, "$warning") for note in report.plan.missing.values())
