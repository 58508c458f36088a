"""A step of every method, learner, backbone and Neural Process, on a small and a large input.

The large inputs are of sizes that nothing was tuned on. --table1 instead times the eight methods
at Table 1's sizes, and extrapolates its training time.
"""

import argparse
from typing import get_args

from rounds import as_a_worker, milliseconds_a_step, our_steps

from dialtui.data.library import Library
from dialtui.engine.modes import open_mode
from dialtui.runs.planning import make_plan
from dialtui.spec.experiment import Experiment
from dialtui.spec.methods import METHODS
from dialtui.spec.preset_files import load_preset
from dialtui.spec.regression import Model

SECONDS = (0.3, 0.7)  # to warm up, and to time
LARGE_IMAGES = {"data.image_size": 48, "episode.shots": 2, "episode.queries": 5}
LARGE_TASKS = {"tasks.context": 200, "tasks.targets": 50, "model.width": 96, "tasks.batch": 48}


def timed(settings, hardware):
    (entry,) = make_plan(Experiment(settings=settings), Library()).entries
    steps = our_steps(open_mode(entry.request, hardware), hardware.device)
    return milliseconds_a_step(steps, *SECONDS)


def cases():
    for name, method in METHODS.items():
        for learner in method.learners:
            yield (
                f"{name} on {learner}",
                {"method.name": name, "method.learner": learner},
                LARGE_IMAGES,
            )
    for backbone in ("resnet12", "resnet18"):
        yield (
            f"plain on {backbone}",
            {"method.name": "plain", "method.backbone": backbone},
            LARGE_IMAGES,
        )
    for name in get_args(Model.model_fields["name"].annotation):
        yield name, {"mode": "regression", "model.name": name, "tasks.count": 6400}, LARGE_TASKS


def survey(hardware):
    print(f"{'ms a step':32}{'small':>8}{'large':>8}")
    for title, settings, large in cases():
        small, big = (timed(settings | size, hardware) for size in ({}, large))
        print(f"{title:32}{small:8.1f}{big:8.1f}", flush=True)


def table1(hardware):
    preset = load_preset("table1")
    steps = preset.cells()[0].spec.train.steps * len(preset.values("seed"))
    minutes = {}
    for side in (32, 84):
        settings = (
            {"method.name": m, "data.image_size": side} for m in preset.values("method.name")
        )
        minutes[side] = steps * sum(timed(each, hardware) for each in settings) / 60_000
    whole = minutes[32] + (len(preset.values("benchmark")) - 1) * minutes[84]
    print(f"Training, one run at a time: {minutes[32]:,.0f} minutes for Table 1's CIFAR-FS column")
    print(f"and {whole / 60:,.1f} hours for all of it. On an H100, the goals are 10 and 2.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--table1", action="store_true")
    args = parser.parse_args()
    with as_a_worker(args.device) as hardware:
        (table1 if args.table1 else survey)(hardware)


if __name__ == "__main__":
    main()
