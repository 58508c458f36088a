"""A worker's side of the conversation: its status with a heartbeat, and requests to stop."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from dialtui.runs.folder import Run, State
from dialtui.runs.placement import HOST

HEARTBEAT_SECONDS = 0.5


class Stopped(Exception):
    pass


class Reporter:
    def __init__(self, run: Run, steps: int, keeper: int | None = None) -> None:
        """`keeper` is the id of the parent process, if the run must stop without it."""
        self._run, self._steps, self._keeper = run, steps, keeper
        self._status = replace(run.recorded_status(), state="running", phase="starting")
        self._memory: Callable[[], int | None] = lambda: None
        self._recent: deque[tuple[int, float]] = deque(maxlen=20)  # step, seconds of training
        self._first: tuple[int, float] | None = None  # step, clock
        self._signalled = False
        self._ended = threading.Event()
        self._heart = threading.Thread(target=self._beat, daemon=True)

    def start(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._on_signal)
        self._heart.start()

    def runs_on(self, device: str, memory: Callable[[], int]) -> None:
        self._status, self._memory = replace(self._status, device=device), memory

    def enter(self, phase: str, step: int, train_seconds: float | None = None) -> None:
        self._status = replace(self._status, phase=phase, step=step)
        if train_seconds is not None:
            self._estimate(step, train_seconds)

    def pulse(self) -> None:
        run = self._run
        if not run.spec_path.exists():
            raise SystemExit("The run's folder has been deleted.")
        is_orphan = self._keeper not in (None, os.getppid())
        if self._signalled or is_orphan or run.stop_path.exists() or run.yield_path.exists():
            raise Stopped

    def end(self, state: State, message: str = "") -> None:
        self._ended.set()
        self._heart.join()
        last = replace(self._status, state=state, message=message, phase="", seconds_left=None)
        if self._run.spec_path.exists():
            self._run.write_status(last)

    def _estimate(self, step: int, train_seconds: float) -> None:
        """Speed is that of recent steps. Time left is by the clock, so it allows for validation."""
        now = time.monotonic()
        self._recent.append((step, train_seconds))
        self._first = self._first or (step, now)
        if step > self._first[0]:
            past_step, past_seconds = self._recent[0]
            self._status = replace(
                self._status,
                steps_per_second=(step - past_step) / (train_seconds - past_seconds),
                seconds_left=(self._steps - step)
                * (now - self._first[1])
                / (step - self._first[0]),
            )

    def _on_signal(self, *_: object) -> None:
        self._signalled = True

    def _beat(self) -> None:
        while not self._ended.wait(HEARTBEAT_SECONDS) and self._run.spec_path.exists():
            with suppress(OSError):  # a full disk is reported by the loop, when it meets it
                if self._run.recorded_status().host != HOST:
                    os._exit(1)  # this host was silent for so long that another has taken the run
                self._run.write_status(replace(self._status, memory_bytes=self._memory()))
