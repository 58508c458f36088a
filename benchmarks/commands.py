"""Each command, from its start to its end, on a small and a large input. The least of three."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from dialtui.runs import history
from dialtui.runs.folder import Run

COMMAND = str(Path(sys.executable).with_name("dialtui"))
QUICK_SECONDS, FIRST_STEP_SECONDS = 0.4, 4
TINY = ["--set=train.steps=2", "--set=eval.episodes=4"]
missed = []


def dialtui(*arguments):
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode in (0, 3), done.stderr
    return done.stdout


def tell(title, seconds, target=None):
    is_slow = target is not None and seconds > target
    missed.append(is_slow)
    print(f"{title:56}{seconds:6.2f} s" + f"  over the target of {target} s" * is_slow, flush=True)


def timed(title, *arguments, target=None, times=3):
    def once():
        started = time.perf_counter()
        dialtui(*arguments)
        return time.perf_counter() - started

    tell(title, min(once() for _ in range(times)), target)


def first_step(preset):
    def once(seed):
        started = time.perf_counter()
        id = dialtui("--preset", preset, f"--set=seed={seed}", "--detach").strip()
        (run,) = history.find(id).runs
        while not (run.events_path.exists() and b"loss/total" in run.events_path.read_bytes()):
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        dialtui("stop", id)
        return seconds

    tell(f"launch of {preset} to its first step", min(map(once, (1, 2, 3))), FIRST_STEP_SECONDS)


def finished(*arguments):
    return json.loads(dialtui(*arguments, *TINY, "--json"))["runs"][0]["id"]


def filled_in(preset, model, *arguments):
    """An experiment whose runs are all copies of one real result, as input for reports."""
    from dialtui.data.library import Library
    from dialtui.runs.planning import make_plan
    from dialtui.spec.assignments import apply_assignments
    from dialtui.spec.preset_files import load_preset

    plan = make_plan(apply_assignments(load_preset(preset), sweeps=arguments), Library())
    history.record(plan)
    for entry in plan.distinct:
        entry.run.write_request(entry.request)
        entry.run.result_path.write_bytes(Run(model).result_path.read_bytes())
    return plan.id


def write_points(path, header, count):
    points = np.random.default_rng(0).uniform(-1, 1, (count, header.count(",") + 1))
    np.savetxt(path, points, "%.5f", ",", header=header, comments="")
    return path


def main(folder):
    images, curves = finished("--preset=quickstart"), finished("--preset=np-quickstart")
    timed("--help", "--help", target=QUICK_SECONDS)
    timed("presets", "presets", target=QUICK_SECONDS)
    timed("runs, of 2", "runs", target=QUICK_SECONDS)
    timed("--dry-run of table1, with no data", "--preset=table1", "--dry-run", target=QUICK_SECONDS)
    timed("--dry-run of np-fair", "--preset=np-fair", "--dry-run")
    timed("data list", "data", "list")
    timed("data check glyphs", "data", "check", "glyphs")
    for preset in ("quickstart", "np-quickstart"):
        first_step(preset)
    timed("report of 1 run", "report", images)
    fair = filled_in("np-fair", curves)
    timed("report of np-fair's 120 runs", "report", fair)
    timed("runs, of 128", "runs", target=QUICK_SECONDS)
    timed("the same report with --figures", "report", fair, "--figures", folder, times=1)
    seeds = "seed=" + ",".join(map(str, range(125)))
    timed("report of 1,000 few-shot runs", "report", filled_in("table1-mini", images, seeds))
    timed("runs, of 1,128", "runs")
    timed("bound", "bound", images, times=1)
    support = write_points(folder / "support.csv", "x,y", 64)
    for count in (100, 200_000):
        query = write_points(folder / "query.csv", "x", count)
        timed(
            f"predict at {count:,} places",
            "predict",
            curves,
            "--support",
            support,
            "--query",
            query,
            times=1,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["DIALTUI_HOME"] = home
        main(Path(home))
    sys.exit(any(missed))
