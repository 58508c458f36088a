"""The workbench: its screens, the keys that work everywhere, and launching."""

import asyncio
import gc
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App
from textual.filter import LineFilter, NoColor
from textual.screen import ModalScreen

from dialtui.errors import InputError
from dialtui.phrases import counted, printable
from dialtui.runs import history
from dialtui.runs.placement import Placement
from dialtui.runs.plan import Plan
from dialtui.spec.experiment import Experiment
from dialtui.ui.appearance import DARK, LIGHT, AsciiOnly
from dialtui.ui.ascii import needs_ascii
from dialtui.ui.background import Slow, in_background, spawn
from dialtui.ui.compose.draft import Draft
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.experiments import experiment_options
from dialtui.ui.faults import report_of
from dialtui.ui.keys import key
from dialtui.ui.model import Model
from dialtui.ui.page import Page

if TYPE_CHECKING:
    from dialtui.models.review import Review
    from dialtui.ui.compose.screen import ComposeScreen

# A screen's key is its position here. Each is imported when it is first shown.
PAGES = ("compose", "live", "runs", "results", "suspects")
REFRESH_SECONDS = 0.5
SURVEY_SECONDS = 2
FAULT_SECONDS = 60
MOST_NOTES = 3


class Workbench(App[None], inherit_bindings=False):
    TITLE = "dialtui"
    CSS_PATH = "workbench.tcss"
    ENABLE_COMMAND_PALETTE = False  # ours treats names as text, and works in ASCII
    BINDINGS: ClassVar = [
        *(key(str(n), f"go('{mode}')", f"Go to {mode.title()}") for n, mode in enumerate(PAGES, 1)),
        key("ctrl+r", "launch", "Launch what Compose holds; finished runs are kept", "launch"),
        key("e", "experiments", "Open an earlier experiment"),
        key("t", "theme", "Switch between the dark and the light theme"),
        key("ctrl+p", "palette", "Find a command by name", "commands"),
        key("question_mark", "help", "Show the help", "help", "?"),
        key("q", "quit", "Quit; runs go on, and `dialtui` shows them again", "quit"),
        key("ctrl+c,ctrl+q", "leave"),
    ]

    def __init__(
        self,
        experiment: Experiment | None,
        placement: Placement,
        launch: bool = False,
        attach: Plan | None = None,
        review: "Review | None" = None,
    ) -> None:
        self._review = review
        self.model = Model(Draft(experiment), placement)
        self.MODES = {mode: partial(self._page, mode) for mode in PAGES}  # type: ignore[misc]
        self._ascii = AsciiOnly(needs_ascii() or self.model.appearance.ascii)
        self._styled_in = self.model.appearance.theme
        self.theme_changes = 0  # by which a hidden screen knows that its styles are stale
        super().__init__()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        self.theme = self._styled_in
        self.stylesheet.set_variables(self.get_css_variables())
        self.animation_level = "none"
        self.first_frame = asyncio.Event()  # which nothing slow may delay
        self._survey = Slow[None](self, self._repaint)
        watch = self.model.watch
        if attach:
            watch.open(attach, attached=True)
        watch.notice_launches()
        self._launch_at_once = launch
        self._last_fault: object = None
        self._has_leftovers = experiment is None and not review and watch.resumable
        self._opens_live = bool(launch or attach or (experiment is None and watch.active))

    @property
    def has_pictures(self) -> bool:
        """Whether there are both colours and block characters."""
        return not (self.no_color or self._ascii.enabled)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def refresh_css(self, animate: bool = True) -> None:
        # Textual would read the styles twice more before the first frame.
        if self.theme != self._styled_in:
            self._styled_in = self.theme
            self.theme_changes += 1
            super().refresh_css(animate)

    def delay_update(self, delay: float = 0.001) -> None:
        # By default, each change of screen would hold the frame back for 50 ms.
        super().delay_update(delay)

    def get_line_filters(self) -> Sequence[LineFilter]:
        # For NO_COLOR, Textual would still paint in greys.
        filters = [NoColor()] if self.no_color else list(super().get_line_filters())
        return [*filters, self._ascii] if self._ascii.enabled else filters

    async def on_mount(self) -> None:
        first = "live" if self._opens_live else "compose"
        await self.switch_mode("suspects" if self._review else first)
        self.set_interval(REFRESH_SECONDS, self.sync)
        if self._launch_at_once:
            await self.action_launch()
        elif self._has_leftovers and not self._opens_live and (plan := self.model.watch.plan):
            self.tell(f"{plan.experiment.name} is unfinished; 2 shows it, and r there resumes it.")

    def post_display_hook(self) -> None:
        if self.first_frame.is_set() or self._batch_count:
            return
        if isinstance(self.screen, Page) and self.screen.is_laid_out:
            self.first_frame.set()
            self.call_later(self.sync)

    def sync(self) -> None:
        model = self.model
        if not model.launching.text and (news := model.watch.notice_launches()):
            self.tell(news)
        model.watch.poll()
        moment = (time.monotonic() // SURVEY_SECONDS, model.ledger.requests)
        self._survey.ask(moment, self._look_around)
        self._repaint()

    def tell(self, message: str, error: bool = False) -> None:
        severity: Any = "error" if error else "information"
        self.notify(printable(message), severity=severity, timeout=10 if error else 4, markup=False)

    def tell_fault(self, error: Exception) -> None:
        """Work that is repeated may fail alike every time, which is told only now and then."""
        if (fault := (repr(error), time.monotonic() // FAULT_SECONDS)) != self._last_fault:
            self._last_fault = fault
            self.tell(report_of(error), error=True)

    def attempt(self, work: Callable[[], object], success: str = "") -> None:
        """Do something to files or runs in the background, and say how it went."""

        async def attempted() -> None:
            try:
                await in_background(work)
                if success:
                    self.tell(success)
            except UNREADABLE as error:
                self.tell(f"That failed: {reason(error)}", error=True)
            self.model.watch.poll(every_run=True)
            self.model.ledger.requests += 1
            self.sync()

        spawn(self, attempted)

    async def launch(self, experiment: Experiment) -> None:
        if self.model.launching.text:
            self.tell("Not launched: another launch is still being prepared.", error=True)
            return
        self.model.launching.text = "Checking the data"
        spawn(self, partial(self._launch, experiment))
        await self.action_go("live")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        in_dialog = isinstance(self.screen, ModalScreen)
        return not in_dialog or action in ("leave", "simulate_key")

    async def action_go(self, mode: str) -> None:
        await self.switch_mode(mode)
        self.sync()

    async def action_launch(self) -> None:
        if compose := self._composer():
            await compose.finish_typing()
        if error := self.model.draft.invalid:
            await self._refuse(error)
        else:
            await self.launch(self.model.draft.experiment)

    async def action_experiments(self) -> None:
        from dialtui.ui.dialogs.chooser import Chooser

        if (ledger := self.model.ledger).records is None:
            await in_background(ledger.survey)
        options = list(experiment_options(ledger.done(), self._open_experiment))
        await self.push_screen(Chooser("Experiments", options))

    async def action_palette(self) -> None:
        from dialtui.ui.dialogs.palette import palette

        if compose := self._composer():
            await compose.finish_typing()
        if isinstance(self.screen, Page):
            await self.push_screen(palette(self.screen))

    async def action_help(self) -> None:
        from dialtui.ui.dialogs.help import Help

        if isinstance(self.screen, Page):
            await self.push_screen(Help(self.screen))

    def action_theme(self) -> None:
        appearance = self.model.appearance
        appearance.light = not appearance.light
        appearance.save()
        self.theme = appearance.theme

    def action_ascii(self) -> None:
        self.model.appearance.ascii = self._ascii.enabled = not self._ascii.enabled
        self.model.appearance.save()
        for mode in PAGES:
            for screen in self.get_screen_stack(mode) if mode in self._screen_stacks else []:
                screen.query("*").refresh()

    def action_leave(self) -> None:
        self.exit()

    def _page(self, mode: str) -> Page:
        if mode == "suspects" and self._review:
            from dialtui.ui.suspects.review_screen import ReviewScreen

            return ReviewScreen(self.model, self._review)
        return resolve_name(f"dialtui.ui.{mode}.screen:{mode.title()}Screen")(self.model)

    def _composer(self) -> "ComposeScreen | None":
        screen: Any = self.screen_stack[0]
        return screen if self.current_mode == "compose" else None

    def _repaint(self) -> None:
        if self.is_running and isinstance(self.screen, Page):
            self.screen.sync()

    def _look_around(self) -> None:
        model = self.model
        model.ledger.survey()
        model.load.measure(model.ledger.busy_device or model.placement.devices[0])

    async def _open_experiment(self, id: str) -> None:
        try:
            self.model.watch.open(history.find(id), attached=True)
        except UNREADABLE as error:
            self.tell(f"Cannot open it: {reason(error)}", error=True)
            return
        if self.current_mode in ("compose", "runs"):
            await self.action_go("results")

    async def _launch(self, experiment: Experiment) -> None:
        from dialtui.ui.launching import plan_and_queue

        model = self.model
        try:
            plan = await in_background(partial(plan_and_queue, experiment, model))
            model.watch.open(plan)
            # A launch from another screen, or at the start, has passed the Plan box by.
            for note in plan.notes[:MOST_NOTES]:
                self.notify(printable(note), severity="warning", timeout=15, markup=False)
        except InputError as error:
            if experiment is model.draft.experiment and isinstance(self.screen, Page):
                await self._refuse(error)
            else:
                self.tell(str(error), error=True)
        finally:
            model.launching.text = ""
        model.ledger.requests += 1
        self.sync()

    async def _refuse(self, error: InputError) -> None:
        self.model.draft.refusal = error
        await self.switch_mode("compose")
        if compose := self._composer():
            compose.point_at_error()


def farewell(model: Model) -> str:
    """What goes on without the workbench, if anything does."""
    plan = model.watch.plan
    active = sum(run.status().active for run in plan.runs) if plan else 0
    if not plan or not active:
        return ""
    back = f"dialtui attach {plan.id}" if model.watch.attached else "dialtui"
    return (
        f"{counted(active, 'run')} still going: `{back}` to watch, "
        f"`dialtui stop {plan.id}` to stop."
    )


def run_workbench(
    experiment: Experiment | None,
    placement: Placement,
    launch: bool = False,
    attach: Plan | None = None,
    review: "Review | None" = None,
) -> None:
    # Keys would otherwise wait for the collector to walk every module, and for busy threads.
    gc.freeze()
    gc.set_threshold(20_000)
    sys.setswitchinterval(0.001)
    app = Workbench(experiment, placement, launch, attach, review)
    app.run()
    for line in filter(None, (review.outcome if review else "", farewell(app.model))):
        print(printable(line))
    if app.return_code:
        raise SystemExit(app.return_code)
