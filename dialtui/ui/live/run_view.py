"""One run as its files last told it."""

from typing import Any

from dialtui.runs.events import EventReader
from dialtui.runs.plan import PlannedRun
from dialtui.ui.plots.curve import Curve


class RunView:
    def __init__(self, entry: PlannedRun) -> None:
        assert entry.run is not None
        self.entry, self.run = entry, entry.run
        self.curves: dict[str, Curve] = {}
        self.snapshot: dict[str, Any] = {}
        self.revision = 0  # rises when there is something new to draw
        self._events = EventReader(self.run.events_path)
        self._snapshot_stamp: int | None = None

    def poll(self) -> None:
        if self._events.poll():
            steps = self.entry.spec.train.steps
            self.curves = {
                name: self.curves.get(name) or Curve(steps) for name in self._events.series
            }
            for name, series in self._events.series.items():
                self.curves[name].follow(series)
            self.revision += 1
        try:
            stamp = self.run.snapshot_path.stat().st_mtime_ns
        except FileNotFoundError:
            stamp = None
        if stamp != self._snapshot_stamp:
            self.snapshot, self._snapshot_stamp = self.run.snapshot(), stamp
            self.revision += 1

    @property
    def has_trained(self) -> bool:
        """Until a step has been reported, nothing tells which series the method has."""
        return any(name.startswith("loss/") for name in self.curves)
