"""The experiment being watched: the state of each run, and which run is shown."""

from dialtui.runs import history
from dialtui.runs.folder import Run, Status
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.experiments import last_launch

# A long sweep's idle runs are looked at in turns.
RUNS_A_POLL = 10


class Watch:
    def __init__(self) -> None:
        self.plan: Plan | None = None
        self.attached = False  # to a chosen experiment, rather than the latest
        self.entries: list[PlannedRun] = []
        self.statuses: list[Status] = []
        self.position = 0
        self.following = True
        self.problem = ""  # with reading the files
        self._turn = 0
        self._launch_seen: int | None = None

    def open(self, plan: Plan, attached: bool = False) -> None:
        self.plan, self.attached, self.entries = plan, attached, plan.distinct
        self.position, self.following, self.problem = 0, True, ""
        self.statuses = [Status("queued")] * len(self.entries)
        self._launch_seen = last_launch()
        self.poll(every_run=True)

    def open_run(self, run: Run) -> None:
        """Within the experiment if it is one of its runs, or else alone."""
        if run.id not in self._ids():
            self.open(history.plan_of(run), attached=True)
        self.position, self.following = self._ids().index(run.id), False

    def notice_launches(self) -> str:
        """Go over to what any terminal has just launched. While attached, only say so."""
        if (launch := last_launch()) == self._launch_seen:
            return ""
        self._launch_seen = launch
        try:
            plan = history.latest()
        except UNREADABLE as error:
            self.problem = f"Cannot read the latest experiment: {reason(error)}"
            return ""
        # Resuming some of the runs that are being watched is no news.
        if not plan or {run.id for run in plan.runs} <= set(self._ids()):
            return ""
        if self.attached:
            return f"{plan.experiment.name} has been launched; e opens it."
        self.open(plan)
        return ""

    def poll(self, every_run: bool = False) -> None:
        if not self.entries:
            return
        turns = len(self.entries) if every_run else RUNS_A_POLL
        queued = [n for n, status in enumerate(self.statuses) if status.state == "queued"]
        due = {self.position, *self._running(), *queued[:2]}
        due |= {(self._turn + n) % len(self.entries) for n in range(turns)}
        self._turn += turns
        for position in due:
            try:
                self.statuses[position] = self.entries[position].status()
            except UNREADABLE as error:
                message = f"Cannot read the run's status: {reason(error)}"
                self.statuses[position] = Status("interrupted", message=message)
        running = self._running()
        if self.following and running and self.position not in running:
            self.position = running[0]

    def move(self, by: int) -> None:
        self.position, self.following = (self.position + by) % len(self.entries), False

    @property
    def entry(self) -> PlannedRun:
        return self.entries[self.position]

    @property
    def status(self) -> Status:
        return self.statuses[self.position]

    @property
    def active(self) -> bool:
        return any(status.active for status in self.statuses)

    @property
    def resumable(self) -> bool:
        return any(not status.active and status.state != "done" for status in self.statuses)

    def _ids(self) -> list[str]:
        return [entry.run.id for entry in self.entries if entry.run]

    def _running(self) -> list[int]:
        return [n for n, status in enumerate(self.statuses) if status.state == "running"]
