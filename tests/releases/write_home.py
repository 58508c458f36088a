"""Stores a small home beside this file, under the installed version. Run it once for a release:

    PYTHONPATH=tests .venv/bin/python tests/releases/write_home.py

What an earlier release wrote is never changed, since users' homes do not change either.
"""

import os
import shutil
from importlib.metadata import version
from pathlib import Path

from builders import dialtui, experiment, wait_until, write_dataset

from dialtui.runs.history import find
from dialtui.spec.preset_files import save_preset

SCRATCH = Path("/tmp/dialtui-release")  # the dataset list keeps this path
COMMON = {"train.precision": "float32", "eval.validations": 2}
FEWSHOT = COMMON | {"data.primary": "colours", "noise.ratio": 0.25}
REGRESSION = COMMON | {
    "mode": "regression",
    "tasks.count": 200,
    "tasks.batch": 10,
    "tasks.noisy_share": 0.3,
    "model.width": 8,
    "curriculum.order": "easy-first",
}
STOPPED_STEPS = 400


def launch(name, made, stop=False):
    save_preset(made, SCRATCH / f"{name}.toml")
    id = dialtui("--preset", SCRATCH / f"{name}.toml", "--detach", check=True).stdout.strip()
    if stop:
        run = find(id).only_run()
        wait_until(lambda: run.status().step)
    dialtui(*(["stop", id] if stop else ["attach", id, "--headless"]), check=True)


def main():
    target = Path(__file__).with_name(version("dialtui"))
    target.mkdir()
    SCRATCH.mkdir()
    home = SCRATCH / "home"
    os.environ.update(DIALTUI_HOME=str(home), DIALTUI_HOST="workstation", OMP_NUM_THREADS="1")
    images = shutil.make_archive(SCRATCH / "colours", "zip", write_dataset(SCRATCH / "images"))
    dialtui("data", "add", "colours", images, check=True)

    launch("saved", experiment(FEWSHOT).sweep("method.name", ["dial", "dial-plus"]))
    launch("regression", experiment(REGRESSION))
    for name in ("dial", "dial-plus"):
        longer = {"method.name": name, "method.batch": 8, "train.steps": STOPPED_STEPS}
        launch(f"stopped-{name}", experiment(FEWSHOT | longer), stop=True)
    longer = {"model.optimiser": "muon", "train.steps": 2 * STOPPED_STEPS}
    launch("stopped-regression", experiment(REGRESSION | longer), stop=True)

    shutil.copytree(
        home, target / "home", ignore=shutil.ignore_patterns("cache", "queue", "*.lock")
    )
    for name in ("saved.toml", "colours.zip"):
        shutil.copy(SCRATCH / name, target)
    shutil.rmtree(SCRATCH)


if __name__ == "__main__":
    main()
