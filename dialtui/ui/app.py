"""The workbench: its screens, the keys that work everywhere, and launching."""

import asyncio
from functools import partial
from typing import ClassVar

from textual.app import App
from textual.binding import Binding

from dialtui.data.library import Library
from dialtui.errors import InputError
from dialtui.phrases import counted
from dialtui.runs import control
from dialtui.runs.plan import Plan, make_plan
from dialtui.runs.tickets import Placement
from dialtui.spec.experiment import Experiment
from dialtui.ui.background import in_background
from dialtui.ui.compose.draft import Draft, saved_draft
from dialtui.ui.compose.screen import ComposeScreen
from dialtui.ui.help import Help
from dialtui.ui.live.screen import LiveScreen
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.theme import DARK, EXTRA_VARIABLES

# A screen's key is its position here.
PAGES: dict[str, type[Page]] = {"compose": ComposeScreen, "live": LiveScreen}
REFRESH_SECONDS = 0.5


class Workbench(App[None]):
    TITLE = "dialtui"
    CSS_PATH = "workbench.tcss"
    ENABLE_COMMAND_PALETTE = False
    HORIZONTAL_BREAKPOINTS: ClassVar = [(0, "-narrow"), (120, "-wide")]  # type: ignore[misc]
    VERTICAL_BREAKPOINTS: ClassVar = [(0, "-short"), (36, "-tall")]  # type: ignore[misc]
    # Priority keys are handled in the order typed, even when they arrive in one burst.
    BINDINGS: ClassVar = [
        *(
            Binding(
                str(number),
                f"switch_mode('{mode}')",
                show=False,
                priority=True,
                tooltip=f"Go to {mode.title()}",
            )
            for number, mode in enumerate(PAGES, 1)
        ),
        Binding(
            "ctrl+r",
            "launch",
            "launch",
            key_display="ctrl+r",
            priority=True,
            tooltip="Launch what Compose holds, and watch it. Finished runs are not repeated",
        ),
        Binding("question_mark", "help", "help", tooltip="Show this help"),
        Binding("q", "quit", "quit", tooltip="Quit. Runs go on, and `dialtui` shows them again"),
        Binding("ctrl+c,ctrl+q", "quit", show=False),
    ]

    def __init__(
        self,
        experiment: Experiment | None,
        placement: Placement,
        launch: bool = False,
        attach: Plan | None = None,
    ) -> None:
        self.model = Model(Draft(experiment or saved_draft()), placement)
        self.MODES = {mode: partial(page, self.model) for mode, page in PAGES.items()}  # type: ignore[misc]
        super().__init__()
        self.register_theme(DARK)
        self.theme = DARK.name
        self.animation_level = "none"
        watch = self.model.watch
        if attach:
            watch.open(attach, attached=True)
        else:
            watch.open_latest()
        self._launch_at_once = launch
        self._opens_live = bool(launch or attach or (experiment is None and watch.active))

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return EXTRA_VARIABLES

    async def on_mount(self) -> None:
        await self.switch_mode("live" if self._opens_live else "compose")
        self.set_interval(REFRESH_SECONDS, self.sync)
        if self._launch_at_once:
            await self.action_launch()

    def sync(self) -> None:
        self.model.watch.poll()
        if self.is_running and isinstance(self.screen, Page):
            self.screen.sync()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "switch_mode" or not isinstance(self.screen, Help)

    def action_help(self) -> None:
        if isinstance(self.screen, Page):
            self.push_screen(Help(self.screen))

    async def action_launch(self) -> None:
        if isinstance(self.screen, Help):
            await self.pop_screen()
        if isinstance(self.screen, ComposeScreen):
            await self.screen.finish_typing()
        if error := self.model.draft.invalid:
            await self._refuse(error)
        elif not self.model.launching.text:
            self.model.launching.text = "Checking the data"
            self.run_worker(self._launch(self.model.draft.experiment))
            await self.switch_mode("live")
            self.sync()

    async def _launch(self, experiment: Experiment) -> None:
        model = self.model
        try:
            library = Library(model.launching.report)
            plan = await in_background(partial(make_plan, experiment, library))
            if not plan.runs:
                raise InputError(" ".join(plan.missing.values()))
            await asyncio.to_thread(control.launch, plan, model.placement)
            model.watch.open(plan)
        except (InputError, OSError) as error:
            await self._refuse(error if isinstance(error, InputError) else InputError(str(error)))
        finally:
            model.launching.text = ""
        self.sync()

    async def _refuse(self, error: InputError) -> None:
        self.model.draft.refusal = error
        await self.switch_mode("compose")
        if isinstance(self.screen, ComposeScreen):
            self.screen.point_at_error()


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
) -> None:
    app = Workbench(experiment, placement, launch, attach)
    app.run()
    if line := farewell(app.model):
        print(line)
    if app.return_code:
        raise SystemExit(app.return_code)
