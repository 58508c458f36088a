"""Times contenders in turns.

Each has a process of its own, so that our allocator settings do not help a peer. They take turns,
so that a busy moment does not fall on one alone.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager

from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.engine.stepper import Stepper
from dialtui.processes import usable_cores
from dialtui.runs.dispatcher import WORKER_ENVIRONMENT


@contextmanager
def as_a_worker(device_name):
    """Its hardware, in a home that is thrown away. Libraries read the environment as they load."""
    if not WORKER_ENVIRONMENT.keys() <= os.environ.keys():
        os.execve(sys.executable, sys.orig_argv, WORKER_ENVIRONMENT | dict(os.environ))
    device = find_device(device_name)
    hardware = Hardware(device, native_precision(device), usable_cores())
    hardware.activate()
    with tempfile.TemporaryDirectory() as home:
        os.environ["DIALTUI_HOME"] = home
        yield hardware


def our_steps(mode, device):
    """As the loop takes them, with the draws and the statistics."""
    stepper, step = Stepper(mode.build(), device), 0
    while True:
        block, outputs = stepper.advance(step, sys.maxsize, 0.25)
        mode.observe(outputs, block)
        step += len(outputs["loss/total"])
        yield len(outputs["loss/total"])


def milliseconds_a_step(steps, warm_up_seconds=1, timed_seconds=2):
    """`steps` yields how many it has just taken."""
    for seconds in (warm_up_seconds, timed_seconds):
        started, taken = time.perf_counter(), 0
        while time.perf_counter() - started < seconds:
            taken += next(steps)
    return 1000 * (time.perf_counter() - started) / taken


def race(script, arguments, peer, targets, count=3):
    """Runs `script --only NAME` for each. Returns their times, and whether one was too slow."""
    times = {name: [] for name in (peer, *targets)}
    for _ in range(count):
        for name, rounds in times.items():
            environment = ({} if name == peer else WORKER_ENVIRONMENT) | dict(os.environ)
            command = [sys.executable, script, "--only", name, *map(str, arguments)]
            rounds.append(float(subprocess.check_output(command, env=environment)))
    missed = False
    for name, rounds in times.items():
        median = statistics.median(rounds)
        gain = statistics.median(times[peer]) / median
        short = gain < targets.get(name, 0)
        missed |= short
        verdict = f"  under the target of {targets[name]}x" if short else ""
        spread = f"({min(rounds):.1f} to {max(rounds):.1f})"
        print(f"  {name:16}{median:8.1f} ms {spread:20}{gain:5.1f}x{verdict}", flush=True)
    return {name: statistics.median(rounds) for name, rounds in times.items()}, missed
