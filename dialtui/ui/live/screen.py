"""Live: the curves of one run at a time."""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from dialtui.runs import control
from dialtui.ui.background import Slow
from dialtui.ui.curves_page import CurvesPage
from dialtui.ui.dialogs.log import WorkerLog
from dialtui.ui.keys import key
from dialtui.ui.live import status
from dialtui.ui.live.board import Board
from dialtui.ui.live.run_view import RunView
from dialtui.ui.model import Model
from dialtui.ui.plots.plotext_adapter import warm_up
from dialtui.ui.runs.fork import ask_to_fork
from dialtui.ui.words import Words


class LiveScreen(CurvesPage):
    ABOUT = (
        "Live shows one run of the experiment. A letter at the end of each curve matches its "
        "legend. Cleansing beats a blind guess while its precision is above chance. Exact W1 at "
        "its floor means that primary and auxiliary features are as alike as two primary samples. "
        "In regression, lower NLL is better, and the limit is that of the best possible predictor. "
        "A curriculum avoids noisy tasks while their share is below chance."
    )
    BINDINGS: ClassVar = [
        key("left", "move(-1)"),
        key("right", "move(1)", "Move the cursor or, without one, to another run", "move", "←→"),
        key("s", "stop", "Stop the experiment's runs, each at a checkpoint", "stop"),
        key("r", "resume", "Resume the runs that are not done", "resume"),
        key("space", "page", "Show the next page of panels", "more"),
        key("z,enter", "zoom", "Zoom the chosen panel, or go back", "zoom"),
        key("f", "fork", "Fork this run with other settings", "fork"),
        key("a", "follow", "Follow whichever run is active", "follow"),
        key("tab", "choose(1)", "Choose the next panel", "panel"),
        key("shift+tab", "choose(-1)"),
        key("c", "cursor", "Show a cursor that reads values, or hide it", "cursor"),
        key("l", "log", "Read the worker's log", "log"),
        key("escape", "back"),
        key("up", "scroll_table(-1)"),
        key("down", "scroll_table(1)", "Scroll the results", shown_as="↑↓"),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._headline, self._marks = Words(id="headline"), Words(id="marks")
        self._detail, self._trouble = Words(id="detail"), Words(id="trouble")
        self._board = Board()
        self._view: RunView | None = None
        self._loaded = Slow[RunView](self, self.sync)

    def body(self) -> ComposeResult:
        with Vertical(id="body"):
            with Horizontal(id="heading"):
                yield self._headline
                yield self._marks
            yield self._detail
            yield self._trouble
            yield self._board

    def show(self) -> None:
        if not self.say_unless_watching():
            return
        self.say_instead()
        watch = self.model.watch
        if self._view is None or self._view.entry is not watch.entry:
            self._view = RunView(watch.entry)
        view = self._view
        is_loaded = self._loaded.ask(view, partial(_load, view)) is view
        if is_loaded:
            view.poll()
        self._headline.show(status.headline(watch, view))
        self._marks.show(status.sweep_marks(watch))
        self._detail.show(status.detail(watch, view, self.size.width - 2))
        self._trouble.show(status.trouble(watch, view))
        self._board.show(watch, view, self.model.lens, "" if is_loaded else "Reading")

    def on_board_clicked(self, clicked: Board.Clicked) -> None:
        self._put_cursor(self.model.lens.cursor if clicked.share is None else clicked.share)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """Only the keys that would do something are offered."""
        watch, has_cursor = self.model.watch, self.model.lens.cursor is not None
        is_useful = {
            "page": self._board.pages > 1,
            "move": has_cursor or len(watch.entries) > 1,
            "follow": watch.active and not watch.following,
            "stop": watch.active,
            "resume": watch.resumable,
        }
        return not self.has_class("-empty") and is_useful.get(action, True)

    def action_page(self) -> None:
        self._board.turn_page()
        self.sync()

    def action_choose(self, by: int) -> None:
        self._board.choose_next(by)
        self.sync()

    def action_zoom(self) -> None:
        self._board.zoomed = not self._board.zoomed
        self.sync()

    def action_back(self) -> None:
        if self.model.lens.cursor is None:
            self._board.zoomed = False
        self._put_cursor(None)

    def action_cursor(self) -> None:
        watch = self.model.watch
        so_far = watch.status.step / max(1, watch.entry.spec.train.steps)
        self._put_cursor(so_far if self.model.lens.cursor is None else None)

    def action_move(self, by: int) -> None:
        if (cursor := self.model.lens.cursor) is None:
            self.action_other_run(by)
        else:
            self._put_cursor(cursor + by * self._board.column_share)

    def action_other_run(self, by: int) -> None:
        self.model.watch.move(by)
        self.sync()

    def action_follow(self) -> None:
        self.model.watch.following = True
        self.app.sync()

    def action_scroll_table(self, by: int) -> None:
        self._board.scroll_table(by)

    async def action_log(self) -> None:
        if run := self.model.watch.entry.run:
            await self.app.push_screen(WorkerLog(run))

    async def action_fork(self) -> None:
        await ask_to_fork(self.app, self.model.watch.entry)

    def action_stop(self) -> None:
        if plan := self.model.watch.plan:
            self.app.attempt(partial(control.stop, plan.runs))

    def action_resume(self) -> None:
        if plan := self.model.watch.plan:
            self.app.attempt(partial(control.launch, plan, self.model.placement))

    def _put_cursor(self, share: float | None) -> None:
        cursor = None if share is None else min(max(share, 0), 1)
        self.model.lens = replace(self.model.lens, cursor=cursor)
        self.sync()


def _load(view: RunView) -> RunView:
    warm_up()
    return view.load()
