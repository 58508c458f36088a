"""Runs: the queue and the history, and a comparison of the chosen runs."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from dialtui.phrases import counted, some_of
from dialtui.runs import control
from dialtui.runs.folder import Run
from dialtui.runs.removal import Removal, carry_out
from dialtui.ui.curves_page import CurvesPage
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.dialogs.confirm import Confirm
from dialtui.ui.dialogs.log import WorkerLog
from dialtui.ui.keys import key
from dialtui.ui.listing import Listing
from dialtui.ui.model import Model
from dialtui.ui.runs.columns import MARK_WIDTH
from dialtui.ui.runs.comparison import ComparisonPane
from dialtui.ui.runs.fork import ask_to_fork
from dialtui.ui.runs.record import Record
from dialtui.ui.runs.shortlist import ORDERS, Shortlist
from dialtui.ui.runs.table import RunTable

_FAR = 10**9
_ON_RUNS = ("select", "select_all", "stop", "resume", "delete", "fork", "watch", "log")


class RunsScreen(CurvesPage):
    ABOUT = (
        "Runs lists the queue, then every stored run. The plot overlays the selected runs, or "
        "shows the one at the cursor; runs that differ only in seed are drawn as a mean and a "
        "band. Stop, resume and delete act on those same runs."
    )
    BINDINGS: ClassVar = [
        key("up", "move(-1)"),
        key("down", "move(1)", "Move through the runs", shown_as="↑↓"),
        key("pageup", "move(-10)"),
        key("pagedown", "move(10)"),
        key("home", f"move(-{_FAR})"),
        key("end", f"move({_FAR})"),
        key("space", "select", "Select the run, or unselect it", "select"),
        key("slash", "filter", "Filter the runs", "filter", "/"),
        key("f", "fork", "Fork the run with other settings", "fork"),
        key("s", "stop", "Stop, at a checkpoint", "stop"),
        key("r", "resume", "Resume", "resume"),
        key("left", "turn(-1)"),
        key("right", "turn(1)", "Plot the next series", "series", "←→"),
        key("o", "order", "Sort by the next column", "sort"),
        key("enter", "watch", "Watch the run in Live", "watch"),
        key("d,delete", "delete", "Delete, after asking", "delete"),
        key("a", "select_all", "Select all that are listed, or none", "all"),
        key("g", "group", "Draw each seed apart, or together", "seeds"),
        key("z", "zoom", "Zoom the comparison, or go back", "zoom"),
        key("O", "reverse", "Reverse the order"),
        key("l", "log", "Read the worker's log"),
        key("K", "scroll_settings(-3)"),
        key("J", "scroll_settings(3)", "Scroll the settings", shown_as="J K"),
        key("escape", "back"),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._shortlist = Shortlist()
        self._table = RunTable(model.ledger, self._shortlist, self.sync)
        self._comparison = ComparisonPane(self.sync)

    def body(self) -> ComposeResult:
        with Vertical(id="body"):
            yield self._table
            yield self._comparison

    def show(self) -> None:
        records = self.model.ledger.records
        if records is None:
            self.say_instead("Reading the runs")
        elif not records:
            self.say_instead("There are no runs yet.", "ctrl+r launches what Compose holds.")
        else:
            self.say_instead()
            self._table.show(records)
            self._comparison.show(self._chosen(), self.model.lens)

    def on_input_changed(self) -> None:
        self.sync()

    def on_descendant_blur(self) -> None:
        self.sync()

    def on_listing_pointed(self, pointed: Listing.Pointed) -> None:
        self.set_focus(None)
        self._shortlist.move_to(pointed.position)
        if pointed.clicks and pointed.x <= MARK_WIDTH:
            self._shortlist.toggle()
        elif pointed.clicks > 1:
            self.app.call_later(self.action_watch)
        self.sync()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self.has_class("-empty") or self.focused is self._table.filter:
            return False
        if action in _ON_RUNS and self._table.is_filtering:
            return False  # a key typed ahead would act on runs that the filter is about to hide
        if action in ("stop", "resume"):
            return bool(self._runs(active=action == "stop"))
        return bool(self._chosen()) or action in ("filter", "back")

    def action_move(self, by: int) -> None:
        self._shortlist.move_to(self._shortlist.cursor + by)
        self.sync()

    def action_select(self) -> None:
        self._shortlist.toggle()
        self.action_move(1)

    def action_select_all(self) -> None:
        self._shortlist.toggle_all()
        self.sync()

    def action_filter(self) -> None:
        self._table.display = True
        self._table.filter.start()
        self.sync()

    def action_order(self) -> None:
        names = list(ORDERS)
        self.action_order_by(names[(names.index(self._shortlist.query.order) + 1) % len(names)])

    def action_reverse(self) -> None:
        self.action_order_by(self._shortlist.query.order)

    def action_order_by(self, order: str) -> None:
        query = self._shortlist.query
        reverse = order == query.order and not query.reverse
        self._shortlist.query = query._replace(order=order, reverse=reverse)
        self.sync()

    def action_turn(self, by: int) -> None:
        self._comparison.turn += by
        self.sync()

    def action_group(self) -> None:
        self._comparison.over_seeds = not self._comparison.over_seeds
        self.sync()

    def action_zoom(self) -> None:
        self._table.display = not self._table.display

    async def action_back(self) -> None:
        if not self._table.display:
            self.action_zoom()
        elif self._shortlist.selected:
            self._shortlist.selected = {}
        else:
            await self._table.filter.action_finish(keep=False)
        self.sync()

    def action_scroll_settings(self, by: int) -> None:
        self._comparison.settings.scroll_relative(y=by, animate=False)

    async def action_watch(self) -> None:
        if record := self._current():
            try:
                self.model.watch.open_run(record.run)
            except UNREADABLE as error:
                self.app.tell(f"Cannot open it: {reason(error)}", error=True)
            else:
                await self.app.action_go("live")

    async def action_log(self) -> None:
        if record := self._current():
            await self.app.push_screen(WorkerLog(record.run))

    async def action_fork(self) -> None:
        if (record := self._current()) and record.facts.entry:
            await ask_to_fork(self.app, record.facts.entry)

    def action_stop(self) -> None:
        self.app.attempt(partial(control.stop, self._runs(active=True)))

    def action_resume(self) -> None:
        self.app.attempt(partial(control.resume, self._runs(active=False), self.model.placement))

    async def action_delete(self) -> None:
        records = self._chosen()
        runs, what = [record.run for record in records], counted(len(records), "run")
        names = some_of([f"{record.id[:6]} ({record.facts.title})" for record in records])
        hidden = len({run.id for run in runs} - set(self._shortlist.ids))
        question = (
            f"Delete {what}, with the results and checkpoints: {names}? "
            + f"The filter hides {hidden:,} of them. " * bool(hidden)
            + "It cannot be undone."
        )
        delete = partial(self.app.attempt, partial(carry_out, Removal(runs)), f"Deleted {what}.")
        await self.app.push_screen(Confirm("Delete", question, delete))

    def _current(self) -> Record | None:
        return (self.model.ledger.records or {}).get(self._shortlist.current or "")

    def _chosen(self) -> list[Record]:
        records = self.model.ledger.records or {}
        return [records[id] for id in self._shortlist.chosen if id in records]

    def _runs(self, active: bool) -> list[Run]:
        """The chosen ones that can be stopped, or those that can be resumed."""
        unfinished = (record for record in self._chosen() if record.status.state != "done")
        return [record.run for record in unfinished if record.status.active == active]
