"""Live: the curves of one run at a time."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from dialtui.errors import InputError
from dialtui.phrases import printable
from dialtui.runs import control
from dialtui.ui.live import status
from dialtui.ui.live.board import Board
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.words import MUTED, Words, plain


class LiveScreen(Page):
    ABOUT = (
        "Live shows the latest experiment. A letter at the end of each curve matches its legend. "
        "Cleansing beats a blind guess while its precision is above chance. Exact W1 at its floor "
        "means that primary and auxiliary features are as alike as two primary samples."
    )
    BINDINGS: ClassVar = [
        Binding("tab,space", "page(1)", "more", tooltip="Show the next page of plots"),
        Binding("shift+tab", "page(-1)", show=False),
        Binding("left", "move(-1)", show=False),
        Binding(
            "right", "move(1)", "run", key_display="←→", tooltip="Show another run of the sweep"
        ),
        Binding("f", "follow", "follow", tooltip="Follow whichever run is training"),
        Binding("up", "scroll_results(-1)", show=False, tooltip="Scroll the results"),
        Binding("down", "scroll_results(1)", show=False, tooltip="Scroll the results"),
        Binding("m", "smooth", show=False, tooltip="Switch between smoothed and raw curves"),
        Binding("s", "stop", "stop", tooltip="Stop the experiment's runs, each at a checkpoint"),
        Binding("r", "resume", "resume", tooltip="Resume the runs that are not done"),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._headline, self._marks = Words(id="headline"), Words(id="marks")
        self._detail, self._trouble = Words(id="detail"), Words(id="trouble")
        self._notice = Words(id="notice")
        self._board = Board()
        self._run = Vertical(id="run")
        self._offered: dict[str, bool] = {}

    def body(self) -> ComposeResult:
        yield self._notice
        with self._run:
            with Horizontal(id="heading"):
                yield self._headline
                yield self._marks
            yield self._detail
            yield self._trouble
            yield self._board

    def on_screen_resume(self) -> None:
        if not self.model.watch.attached:
            self.model.watch.open_latest()

    def show(self) -> None:
        watch, launching = self.model.watch, self.model.launching.text
        view = None if launching else watch.read()
        if self._run.display != bool(view):
            self._run.display = bool(view)
            self.call_after_refresh(self.sync)  # the board learns its size
        if view:
            self._notice.show()
            self._headline.show(status.headline(watch, view))
            self._marks.show(status.sweep_marks(watch))
            self._detail.show(status.detail(watch, view, self.size.width - 2))
            self._trouble.show(status.trouble(watch, view))
            self._board.show(watch, view)
        elif launching:
            name = self.model.draft.experiment.name
            self._notice.show(plain(f"Launching {name}", "bold"), plain(launching, MUTED))
        else:
            self._notice.show(
                plain(watch.problem or "Nothing has been launched yet.", "bold"),
                plain("ctrl+r launches what Compose holds.", MUTED),
            )
        self._offer_keys(shown=bool(view))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._offered.get(action, True)

    def action_page(self, by: int) -> None:
        self._board.page += by
        self.sync()

    def action_move(self, by: int) -> None:
        self.model.watch.move(by)
        self.sync()

    def action_follow(self) -> None:
        self.model.watch.following = True
        self.model.watch.poll()
        self.sync()

    def action_scroll_results(self, by: int) -> None:
        self._board.query_one("Results").scroll_relative(y=by, animate=False)

    def action_smooth(self) -> None:
        self.model.watch.smooth = not self.model.watch.smooth
        self.sync()

    def action_stop(self) -> None:
        if plan := self.model.watch.plan:
            self.run_worker(self._control(partial(control.stop, plan.runs)))

    def action_resume(self) -> None:
        if plan := self.model.watch.plan:
            self.run_worker(self._control(partial(control.launch, plan, self.model.placement)))

    async def _control(self, request: Callable[[], None]) -> None:
        try:
            await asyncio.to_thread(request)
        except (InputError, OSError) as error:
            self.notify(printable(str(error)), severity="error", markup=False)
        self.model.watch.poll(every_run=True)
        self.sync()

    def _offer_keys(self, shown: bool) -> None:
        """The footer holds only the keys that would do something."""
        watch = self.model.watch
        useful = {
            "page": self._board.pages > 1,
            "move": len(watch.entries) > 1,
            "follow": watch.active and not watch.following,
            "smooth": True,
            "stop": watch.active,
            "resume": watch.resumable,
        }
        offered = {action: shown and is_useful for action, is_useful in useful.items()}
        if offered != self._offered:
            self._offered = offered
            self.refresh_bindings()
