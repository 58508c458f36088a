"""One run as its files last told it."""

from bisect import bisect_right
from contextlib import suppress
from typing import Any

from dialtui.runs import history
from dialtui.runs.events import EventReader
from dialtui.runs.folder import Run
from dialtui.runs.plan import PlannedRun
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.plots.curve import Curve
from dialtui.ui.plots.figure import Floats
from dialtui.ui.plots.lens import SMOOTHING, Lens

_SPARSE = ("val/", "w1/")  # measured now and then, so never smoothed


class RunView:
    """Its steps are counted from the start of a fork's first ancestor."""

    def __init__(self, entry: PlannedRun) -> None:
        assert entry.run is not None
        self.entry, self.run = entry, entry.run
        self.first_step = entry.spec.train.first_step
        self.last_step = self.first_step + entry.spec.train.steps
        self.curves: dict[str, Curve] = {}
        self.snapshot: dict[str, Any] = {}
        self.parent: RunView | None = None
        self.problem = ""
        self.revision = 0  # rises when there is something new to draw
        self._events = EventReader(self.run.events_path)
        self._snapshot_stamp: int | None = None

    def load(self) -> "RunView":
        """All that there is so far, the parent's too. Slow for a long run."""
        if parent := self.entry.spec.train.parent:
            with suppress(*UNREADABLE):  # a fork outlives its parent
                self.parent = RunView(history.plan_of(Run(parent)).entries[0])
                self.parent.poll()
        self.poll()
        return self

    def poll(self) -> None:
        try:
            self._read_events()
            self._read_snapshot()
            self.problem = ""
        except UNREADABLE as error:
            self.problem = f"Cannot read the run: {reason(error)}"

    def trend(self, series: str, lens: Lens) -> tuple[Floats, Floats]:
        """One value for each bucket of steps."""
        curve = self.curves[series]
        is_raw = is_sparse(series) or not SMOOTHING[lens.smoothing]
        steps, values = curve.means() if is_raw else curve.smoothed(SMOOTHING[lens.smoothing])
        return steps + self.first_step, values

    def points(self, series: str, lens: Lens) -> tuple[Floats, Floats]:
        """The trend or, unsmoothed, every spike."""
        if SMOOTHING[lens.smoothing]:
            return self.trend(series, lens)
        steps, values = self.curves[series].extremes()
        return steps + self.first_step, values

    def value_at(self, series: str, step: float, lens: Lens) -> float | None:
        """The last one up to that step. Unsmoothed, it is as the worker wrote it."""
        if SMOOTHING[lens.smoothing]:
            steps, values = self.trend(series, lens)
            known = values[steps <= step]
            return float(known[-1]) if len(known) else None
        written = self._events.series[series]
        count = bisect_right(written.steps, step - self.first_step)
        return written.values[count - 1] if count else None

    def _read_events(self) -> None:
        if self._events.poll():
            steps = self.entry.spec.train.steps
            self.curves = {
                name: self.curves.get(name) or Curve(steps) for name in self._events.series
            }
            for name, series in self._events.series.items():
                self.curves[name].follow(series)
            self.revision += 1

    def _read_snapshot(self) -> None:
        try:
            stamp = self.run.snapshot_path.stat().st_mtime_ns
        except FileNotFoundError:
            stamp = None
        if stamp != self._snapshot_stamp:
            self.snapshot, self._snapshot_stamp = dict(self.run.snapshot()), stamp
            self.revision += 1


def is_sparse(series: str) -> bool:
    return series.startswith(_SPARSE)
