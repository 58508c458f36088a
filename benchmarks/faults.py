"""Kills a sweep's processes at random, and checks that nothing is lost.

    python benchmarks/faults.py [--kills 100] [--seed 0]

The sweep is launched again with the same command, as a user would. Whenever it is done, it is
compared with an unbroken one, deleted and begun anew. Only processes of its own home are killed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import psutil
from safetensors import SafetensorError, safe_open

from dialtui.home import home
from dialtui.processes import module_command
from dialtui.runs.events import EventReader
from dialtui.runs.folder import Run, stored_runs

SETTINGS = {
    "method.filters": 8,
    "episode.tasks": 2,
    "noise.ratio": 0.2,
    "eval.queries": 3,
    "tasks.count": 256,
    "tasks.batch": 16,
    "model.width": 16,
    "curriculum.order": "easy-first",
    "eval.episodes": 8,
}
# Victims, and how often each is drawn.
VICTIMS = {
    "worker": 5,
    "checkpoint": 5,
    "dispatcher": 4,
    "understudy": 1,
    "queue": 1,
    "front end": 3,
    "everything": 1,
}
PATIENCE_SECONDS = 300


def processes(role: str | None = None) -> list[psutil.Process]:
    """The live ones of the present home: each a "worker", "dispatcher" or "understudy"."""
    return [process for found, _, process in _survey() if role in (None, found)]


def workers_of(run: Run) -> list[psutil.Process]:
    return [process for role, words, process in _survey() if role == "worker" and run.id in words]


def _survey() -> list[tuple[str, list[str], psutil.Process]]:
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            words = (process := psutil.Process(pid)).cmdline()
            modules = [
                word for word in words if word.startswith(("dialtui.runs", "dialtui.engine"))
            ]
            if modules and process.environ().get("DIALTUI_HOME") == str(home()):
                role = "understudy" if "understudy" in words else modules[0].rpartition(".")[2]
                found.append((role, words, process))
    return found


def curves(run: Run) -> dict[str, tuple[list[int], bytes]]:
    reader = EventReader(run.events_path)
    reader.poll()
    return {name: (s.steps.tolist(), s.values.tobytes()) for name, s in reader.series.items()}


def until(condition: Callable[[], Any], what: str, pause: float = 0.05) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(pause)
    return value


class Storm:
    def __init__(self, seed: int, seeds: int, steps: int) -> None:
        self.random = random.Random(seed)
        self.kills: Counter[str] = Counter()
        self.faults: Counter[str] = Counter()
        self.compared = 0
        self.slowest_news = (
            0.0  # seconds from a worker's kill until its run no longer reads running
        )
        settings = SETTINGS | {"train.steps": steps}
        self._command = module_command(
            "dialtui",
            *(f"--set={key}={value}" for key, value in settings.items()),
            "--sweep=mode=fewshot,regression",
            f"--sweep=seed={','.join(map(str, range(seeds)))}",
            "--device=cpu",
            "--json",
        )
        self._count = 2 * seeds
        self._unbroken: dict[str, Any] = {}

    def blow(self, victims: list[str]) -> None:
        self._unbroken = self._finish()
        calm = threading.Event()
        watcher = threading.Thread(target=self._watch, args=[calm])
        watcher.start()
        try:
            for victim in victims:
                while not self._strike(victim):
                    self._compare()
                self.kills[victim] += 1
                self._check_files()
            self._compare()
        finally:
            calm.set()
            watcher.join()
            _kill(processes())

    def _strike(self, victim: str) -> bool:
        """False where the sweep was done before the victim could be found."""
        if victim == "front end":
            # It has most to do when runs lie interrupted, so it comes before any other launch.
            with subprocess.Popen(self._command, stdout=DEVNULL, stderr=DEVNULL) as front:
                time.sleep(self.random.uniform(0, 2))
                is_alive = front.poll() is None
                front.kill()
            return is_alive
        self._launch("--detach")
        while active := [run for run in stored_runs() if run.status().active]:
            time.sleep(self.random.uniform(0, 1))
            if victim in ("worker", "checkpoint"):
                is_struck = self._strike_worker(active, victim == "checkpoint")
            else:
                is_struck = self._strike_queue(victim, active)
            if is_struck:
                return True
        return False

    def _strike_worker(self, active: list[Run], in_checkpoint: bool) -> bool:
        running = [run for run in active if run.status().state == "running"]
        if not running or not (found := workers_of(run := self.random.choice(running))):
            return False
        # Most of a tiny run's life is its start, so most such kills are put off.
        if run.status().phase == "starting" and self.random.random() < 0.8:
            return False
        if in_checkpoint and not _freeze_in_checkpoint(run, found[0]):
            return False
        killed = time.monotonic()
        if not _kill(found):
            return False
        until(lambda: run.status().state != "running" or workers_of(run), "the news of a death")
        self.slowest_news = max(self.slowest_news, time.monotonic() - killed)
        return True

    def _strike_queue(self, victim: str, active: list[Run]) -> bool:
        if victim in ("queue", "everything"):
            struck = _kill(processes("understudy") + processes("dispatcher"))
            while others := processes("understudy") + processes("dispatcher"):
                _kill(others)  # the one replaced the other meanwhile
            return _kill(processes()) or struck if victim == "everything" else struck
        if not (processes("dispatcher") and processes("understudy") and _kill(processes(victim))):
            return False
        # Nothing is launched here: the queue must mend itself, and drop no run.
        until(
            lambda: (processes("dispatcher") and processes("understudy")) or not processes(),
            "the queue to mend",
        )
        states = [run.status().state for run in active]
        self.faults["Runs lost"] += sum(s not in ("queued", "running", "done") for s in states)
        return True

    def _launch(self, *options: str) -> dict[str, Any]:
        ended = subprocess.run([*self._command, *options], capture_output=True, text=True)
        if not ended.stdout:
            raise RuntimeError(ended.stderr)
        return json.loads(ended.stdout)

    def _finish(self) -> dict[str, Any]:
        """The results of the sweep, which is then deleted."""
        launched = self._launch()
        results = {
            run["id"]: (run["metrics"] | {"train_seconds": 0}, curves(Run(run["id"])))
            for run in launched["runs"]
            if run["status"] == "done"
        }
        self.faults["Runs lost"] += self._count - len(results)
        with suppress(TimeoutError):
            until(lambda: not processes(), "the last process")
        self.faults["Stray processes"] += len(processes())
        self.faults["Stray files"] += len(list(home().rglob(".*")))
        self._check_files()
        remove = module_command("dialtui", "rm", launched["experiment"])
        subprocess.run(remove, check=True, capture_output=True)
        return results

    def _compare(self) -> None:
        results = self._finish()
        self.compared += len(results)
        unequal = sum(result != self._unbroken[id] for id, result in results.items())
        self.faults["Runs whose metrics or curves differ"] += unequal

    def _check_files(self) -> None:
        self.faults["Corrupt files"] += sum(map(_is_corrupt, home().rglob("[!.]*.*")))

    def _watch(self, calm: threading.Event) -> None:
        while not calm.wait(0.2):
            seen = [(w[4], process) for role, w, process in _survey() if role == "worker"]
            # Asked again, or a worker and its successor might be seen in one slow look.
            copies = Counter(id for id, process in seen if _lives(process))
            self.faults["Runs under way twice at once"] += sum(n > 1 for n in copies.values())


def _freeze_in_checkpoint(run: Run, worker: psutil.Process) -> bool:
    """Suspend the worker while its checkpoint is half made."""

    def is_writing() -> bool:
        return any(name.startswith(".checkpoint") for name in os.listdir(run.path))

    with suppress(psutil.NoSuchProcess):
        while until(lambda: is_writing() or not _lives(worker), "a checkpoint", 0.001):
            if not _lives(worker):
                break
            worker.suspend()
            until(lambda: not _lives(worker) or worker.status() == "stopped", "a pause", 0.001)
            if is_writing():
                return True
            worker.resume()
    return False


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _kill(victims: list[psutil.Process]) -> bool:
    living = list(filter(_lives, victims))
    for victim in living:
        with suppress(psutil.NoSuchProcess):
            victim.kill()
    until(lambda: not any(map(_lives, living)), "a death", 0.005)
    return bool(living)


def _is_corrupt(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            safe_open(path, "numpy")
    except FileNotFoundError:  # a ticket that has been taken, say
        return False
    except (ValueError, SafetensorError):
        return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=3, help="runs of each mode in the sweep")
    parser.add_argument("--steps", type=int, default=400)
    options, started = parser.parse_args(), time.monotonic()
    storm = Storm(options.seed, options.seeds, options.steps)
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {
            "DIALTUI_HOME": f"{folder}/home",
            "DIALTUI_CACHE": f"{folder}/cache",
            "DIALTUI_CHECKPOINT_SECONDS": "0.5",
            "OMP_NUM_THREADS": "1",
        }
        storm.blow(storm.random.choices(list(VICTIMS), list(VICTIMS.values()), k=options.kills))
    print(f"Kills: {', '.join(f'{n} {victim}' for victim, n in storm.kills.most_common())}")
    print(f"Runs compared with unbroken ones: {storm.compared}")
    print(f"Longest that a dead run read running: {storm.slowest_news:.2f} s")
    for fault, count in storm.faults.items():
        print(f"{fault}: {count}")
    print(f"Took {time.monotonic() - started:.0f} s")
    return int(storm.faults.total() > 0 or storm.slowest_news > 10)


if __name__ == "__main__":
    sys.exit(main())
