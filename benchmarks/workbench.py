"""How quick and how light the workbench is, measured on the real command in a pseudo-terminal.

Run it on a quiet machine. It exits with 1 if a target is missed.
"""

import argparse
import fcntl
import os
import platform
import pty
import random
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import psutil

from dialtui import atomic
from dialtui.data.library import Library
from dialtui.headless.follow import wait
from dialtui.processes import module_command, usable_cores
from dialtui.runs import control, history
from dialtui.runs.estimate import machine_pace
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Run
from dialtui.runs.placement import Placement
from dialtui.runs.plan import Plan
from dialtui.runs.planning import make_plan
from dialtui.spec.preset_files import load_preset

PATIENCE_SECONDS = 120
SIZES = ((80, 24), (160, 48))
FORM = b"learner"
# What DIAL reports at each step. An event is one value of one of them.
SERIES = (
    *("loss/total", "loss/primary", "loss/auxiliary", "critic/estimate", "critic/gradient_norm"),
    *(f"cleansing/{name}" for name in ("dropped", "precision", "recall", "chance")),
)
STEPS_A_LINE = 10  # as a slow run writes them, which is the harder case
# Each key, and text that only its answer holds. The round ends where it began.
KEYS = (
    (b"m", b"heavily smoothed"),
    (b"m", b"raw"),
    (b"y", b"raw, log"),
    (b"m", b"log"),
    (b"\x1b[C", b"run 2 of 2"),
    (b"\x1b[D", b"run 1 of 2"),
    (b"c", "┊".encode()),
    (b"1", b"primary"),
    (b"\x1b[B", b"data.auxiliary"),
    (b"\x1b[A", b"data.primary"),
    (b"2", b"Losses"),
)
RESET = b"cy"


class Figure(NamedTuple):
    what: str
    value: float
    limit: float
    unit: str


class Terminal:
    def __init__(self, size: tuple[int, int], *arguments: str) -> None:
        self._end, child = pty.openpty()
        fcntl.ioctl(child, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        unset = ("COLORTERM", "NO_COLOR", "COLUMNS", "LINES", "PYTHONDONTWRITEBYTECODE")
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        self._since = time.perf_counter()
        self.process = psutil.Popen(
            module_command("dialtui", *arguments),
            stdin=child,
            stdout=child,
            stderr=child,
            env=environment | {"TERM": "xterm-256color"},
            start_new_session=True,
        )
        os.close(child)

    def press(self, keys: bytes) -> None:
        self._since = time.perf_counter()
        os.write(self._end, keys)

    def seconds_until(self, text: bytes) -> float:
        """From the last key, or else from the start."""
        seen = b""
        while text not in seen:
            if time.perf_counter() - self._since > PATIENCE_SECONDS:
                raise SystemExit(f"{text!r} never appeared.")
            seen = seen[-len(text) :] + self._read(1)
        return time.perf_counter() - self._since

    def bytes_within(self, seconds: float) -> int:
        count, end = 0, time.perf_counter() + seconds
        while (left := end - time.perf_counter()) > 0:
            count += len(self._read(left))
        return count

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self._end)

    def _read(self, seconds: float) -> bytes:
        return (
            os.read(self._end, 1 << 16) if select.select([self._end], [], [], seconds)[0] else b""
        )


@contextmanager
def workbench(size: tuple[int, int], *arguments: str) -> Iterator[Terminal]:
    terminal = Terminal(size, *arguments)
    try:
        yield terminal
    finally:
        terminal.close()


def planned(steps: int, seeds: list[int]) -> Plan:
    experiment = load_preset("quickstart").set("train.steps", steps).sweep("seed", seeds)
    return make_plan(experiment, Library())


def first_frame(options: argparse.Namespace) -> Iterator[Figure]:
    times = []
    for _ in range(options.repeats):
        with workbench(SIZES[0]) as terminal:
            times.append(terminal.seconds_until(FORM))
    yield Figure("First frame", statistics.median(times), 0.7, "s")


def watching(options: argparse.Namespace) -> Iterator[Figure]:
    plan = planned(20_000, [0, 1])
    control.launch(plan, Placement(jobs=2))
    try:
        while min(run.status().step for run in plan.runs) < 50:
            if not all(run.status().active for run in plan.runs):
                raise SystemExit("A run ended before it could be watched.")
            time.sleep(0.5)
        for size in SIZES:
            with workbench(size) as terminal:
                yield from _watch(terminal, f"{size[0]}x{size[1]}", options)
        if not all(run.status().active for run in plan.runs):
            raise SystemExit("A run ended while it was watched; lower --seconds.")
    finally:
        control.stop(plan.runs)
        wait(plan.runs)


def _watch(terminal: Terminal, size: str, options: argparse.Namespace) -> Iterator[Figure]:
    terminal.seconds_until(b"total")
    terminal.bytes_within(2)
    before = sum(terminal.process.cpu_times()[:2])
    sent = terminal.bytes_within(options.seconds) / options.seconds
    share = (sum(terminal.process.cpu_times()[:2]) - before) / options.seconds
    yield Figure(f"Sent while watching, {size}", sent / 1000, 5, "kB/s")
    yield Figure(f"Of a core while watching, {size}", 100 * share, 15, "%")
    times = []
    for _ in range(options.repeats + 1):
        for key, answer in KEYS:
            terminal.press(key)
            times.append(terminal.seconds_until(answer))
            terminal.bytes_within(random.uniform(0.3, 0.6))  # to meet every phase of a repaint
        terminal.press(RESET)
        terminal.bytes_within(0.5)
    # The first round builds Compose.
    slow = statistics.quantiles(times[len(KEYS) :], n=20, method="inclusive")[-1]
    if options.keys:
        for place, (key, _) in enumerate(KEYS):
            print(f"{key!r:>12}", *(f"{1000 * t:4.0f}" for t in times[place :: len(KEYS)]))
    yield Figure(f"A key answered, 95th percentile, {size}", 1000 * slow, 50, "ms")


def long_run(options: argparse.Namespace) -> Iterator[Figure]:
    steps = -(-options.events // len(SERIES))
    plan = planned(steps, [0])
    history.record(plan)
    (entry,) = plan.entries
    assert entry.run and entry.request
    entry.run.write_request(entry.request)
    writer, numbers = EventWriter(entry.run.events_path, 0), np.random.default_rng(0)
    for first in range(1, steps + 1, STEPS_A_LINE):
        columns = dict(zip(SERIES, numbers.random((len(SERIES), STEPS_A_LINE)), strict=True))
        writer.write(range(first, first + STEPS_A_LINE), columns)
    seconds = _opening(b"2", b"precision", options.repeats)
    yield Figure(f"A run of {options.events:,} events opened", seconds, 1, "s")


def long_history(options: argparse.Namespace) -> Iterator[Figure]:
    request = planned(1000, [0]).entries[0].request
    assert request
    for seed in range(options.runs):
        run = Run(f"{seed:012x}")
        run.write_request(replace(request, spec=request.spec.model_copy(update={"seed": seed})))
        names = (f"{split}accuracy_{shots}shot" for split in ("", "val_") for shots in (1, 5))
        atomic.write_json(run.result_path, dict.fromkeys(names, 50.0), durable=False)
    seconds = _opening(b"3", b"DIAL, ", options.repeats)
    yield Figure(f"A history of {options.runs:,} runs opened", seconds, 1, "s")


def _opening(key: bytes, shown: bytes, repeats: int) -> float:
    """The key is pressed at the first frame, before anything can have been read ahead."""
    times = []
    for _ in range(repeats):
        with workbench(SIZES[0], "--preset", "quickstart") as terminal:
            terminal.seconds_until(FORM)
            terminal.press(key)
            times.append(terminal.seconds_until(shown))
    return statistics.median(times)


def warm_up() -> None:
    """As on any day but the first: modules compiled, images cached and the pace known."""
    machine_pace(Placement())
    planned(1, [0])
    package = os.path.dirname(atomic.__file__)
    subprocess.run([sys.executable, "-m", "compileall", "-q", package], check=True)


def main() -> int:
    parts = {part.__name__: part for part in (first_frame, watching, long_run, long_history)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=20, help="of watching")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--keys", action="store_true", help="list each press, in ms")
    options = parser.parse_args()
    print(f"{platform.machine()}, {usable_cores()} cores, Python {platform.python_version()}")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DIALTUI_CACHE"] = os.path.join(scratch, "cache")
        for name in [options.only] if options.only else parts:
            os.environ["DIALTUI_HOME"] = os.path.join(scratch, name)
            warm_up()
            for what, value, limit, unit in parts[name](options):
                missed |= value >= limit
                verdict = "ok" if value < limit else "MISSED"
                print(f"{what:<44}{value:8.2f} {unit:<5} under {limit:<4g}{verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
