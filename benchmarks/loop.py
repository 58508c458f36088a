"""What the loop costs beside its steps: the test, the live stream, and memory over a long run."""

import argparse
import sys
import time

import numpy as np
from rounds import as_a_worker

from dialtui.data.library import Library
from dialtui.engine.fewshot.evaluation import Examiner
from dialtui.engine.loop import Loop
from dialtui.engine.modes import open_mode
from dialtui.engine.reporter import Reporter
from dialtui.runs.planning import make_plan
from dialtui.spec.preset_files import load_preset

SCORING_SECONDS, STREAM_SHARE, MEMORY_GROWTH = 1, 0.02, 0.02
TINY = {"method.filters": 4, "data.image_size": 16, "episode.tasks": 1, "eval.episodes": 10}


def planned(preset, settings):
    experiment = load_preset(preset)
    for key, value in settings.items():
        experiment = experiment.set(key, value)
    (entry,) = make_plan(experiment, Library()).entries
    entry.run.write_request(entry.request)
    return entry


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def scoring(hardware, data):
    missed = False
    for shots in (1, 5):
        entry = planned(
            "quickstart", {"data.primary": data, "data.image_size": 32, "eval.shots": shots}
        )
        predictor, test = (
            open_mode(entry.request, hardware).build().predictor(),
            Library().inputs(entry.spec).test,
        )
        examiner = Examiner(entry.spec, test, "test", 10_000, hardware)
        rows = np.arange(len(test.images))
        embedding, whole = np.min(
            [
                (
                    seconds(lambda: examiner.encode(predictor, rows, lambda: None).cpu()),  # noqa: B023
                    seconds(lambda: examiner.accuracies(predictor, lambda: None)),  # noqa: B023
                )
                for _ in range(3)
            ],
            axis=0,
        )
        print(f"10,000 {shots}-shot episodes: {embedding:.2f} s + {whole - embedding:.2f} s")
        missed |= whole - embedding > SCORING_SECONDS
    return missed


class Watching(Reporter):
    """Times the training phase, in which the stream is written, and samples memory."""

    def __init__(self, entry, hardware):
        super().__init__(entry.run, entry.spec.train.steps)
        self.seconds, self.memory, self._hardware = 0, [], hardware
        self._last = (None, 0)

    def enter(self, phase, step, train_seconds=None):
        now = time.perf_counter()
        self.seconds += (now - self._last[1]) * (self._last[0] == "training")
        self.memory += [self._hardware.memory_bytes()] * (phase == "validating")
        self._last = (phase, now)
        super().enter(phase, step, train_seconds)


def watched(preset, settings, hardware):
    entry = planned(preset, settings)
    reporter = Watching(entry, hardware)
    reporter.start()
    metrics = Loop(entry.run, open_mode(entry.request, hardware), hardware, reporter).run()
    reporter.end("done")
    return reporter, metrics


def stream(hardware):
    """Statistics, events, the feature map, snapshots, checkpoints and the heartbeat."""
    missed = False
    for preset in ("quickstart", "np-quickstart"):
        reporter, metrics = watched(preset, {"eval.episodes": 10}, hardware)
        share = reporter.seconds / metrics["train_seconds"] - 1
        print(f"The live stream of {preset}: {share:.1%} of training time")
        missed |= share > STREAM_SHARE
    return missed


def memory(hardware):
    reporter, _ = watched("quickstart", TINY | {"train.steps": 10_000}, hardware)
    early, late = reporter.memory[1], reporter.memory[-1]
    print(f"Memory at steps 2,000 and 10,000 of DIAL: {early / 1e6:.0f} and {late / 1e6:.0f} MB")
    return late > early * (1 + MEMORY_GROWTH)


def main():
    checks = {"memory": memory, "scoring": lambda on: scoring(on, args.data), "stream": stream}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--checks", nargs="+", choices=checks, default=list(checks))
    parser.add_argument("--data", default="glyphs", help="a folder to score, instead of glyphs")
    args = parser.parse_args()
    with as_a_worker(args.device) as hardware:
        missed = [checks[name](hardware) for name in args.checks]
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
