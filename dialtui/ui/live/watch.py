"""The experiment being watched: the state of each run, and which run is shown."""

from dialtui.errors import InputError
from dialtui.runs import history
from dialtui.runs.folder import Status
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.ui.live.run_view import RunView

# A long sweep's idle runs are looked at in turns.
RUNS_A_POLL = 50


class Watch:
    def __init__(self) -> None:
        self.plan: Plan | None = None
        self.attached = False  # to a chosen experiment, rather than the latest
        self.entries: list[PlannedRun] = []
        self.statuses: list[Status] = []
        self.position = 0
        self.following = True
        self.smooth = True
        self.problem = ""  # with reading the files
        self._view: RunView | None = None
        self._turn = 0

    def open(self, plan: Plan, attached: bool = False) -> None:
        self.plan, self.attached, self.entries = plan, attached, plan.distinct
        self.position, self.following, self._view = 0, True, None
        self.statuses = [Status("queued")] * len(self.entries)
        self.poll(every_run=True)

    def open_latest(self) -> None:
        try:
            plan = history.latest()
        except (InputError, OSError, ValueError) as error:
            self.problem = f"Cannot read the latest experiment: {error}"
            return
        if plan and not (self.plan and self.plan.id == plan.id):
            self.open(plan)

    def poll(self, every_run: bool = False) -> None:
        if not self.entries:
            return
        due = {self.position, *self._running()}
        turns = len(self.entries) if every_run else RUNS_A_POLL
        due |= {(self._turn + n) % len(self.entries) for n in range(turns)}
        self._turn += turns
        self.problem = ""
        for position in due:
            try:
                self.statuses[position] = self.entries[position].status()
            except (OSError, ValueError) as error:
                message = f"Cannot read the run's status: {error}"
                self.statuses[position] = Status("interrupted", message=message)
        running = self._running()
        if self.following and running and self.position not in running:
            self.position = running[0]

    def read(self) -> RunView | None:
        """The run that is shown, up to date."""
        if not self.entries:
            return None
        if self._view is None or self._view.entry is not self.entries[self.position]:
            self._view = RunView(self.entries[self.position])
        try:
            self._view.poll()
        except (OSError, ValueError) as error:
            self.problem = f"Cannot read the run's files: {error}"
        return self._view

    def move(self, by: int) -> None:
        self.position, self.following = (self.position + by) % len(self.entries), False

    @property
    def status(self) -> Status:
        return self.statuses[self.position]

    @property
    def active(self) -> bool:
        return any(status.active for status in self.statuses)

    @property
    def resumable(self) -> bool:
        return any(not status.active and status.state != "done" for status in self.statuses)

    def _running(self) -> list[int]:
        return [n for n, status in enumerate(self.statuses) if status.state == "running"]
