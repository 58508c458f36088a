"""A 100-image ProtoNet training step, ours beside easyfsl's.

Both draw a 5-way task of 5 shots and 15 queries from the same images, run Conv-4 forward and
backward, and take an Adam step. Each side has a process of its own, so that our allocator settings
do not help the other, and the sides take turns, so that a busy moment does not fall on one alone.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np
import torch
from torch import nn

from dialtui.data.library import Library
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.engine.stepper import Stepper
from dialtui.processes import usable_cores
from dialtui.runs.dispatcher import WORKER_ENVIRONMENT
from dialtui.spec.settings import resolve

WAYS, SHOTS, QUERIES = 5, 5, 15
WARM_UP_SECONDS, TIMED_SECONDS, ROUNDS = 1, 3, 3
TARGETS = {"bfloat16": 3, "float32": 2}


def load(side):
    spec = resolve(
        {
            "method.name": "plain",
            "data.image_size": side,
            "episode.tasks": 1,
            "episode.shots": SHOTS,
            "episode.queries": QUERIES,
        }
    )
    inputs = Library().inputs(spec)
    return inputs.complete(spec), inputs


def our_steps(side, device, precision):
    spec, inputs = load(side)
    hardware = Hardware(device, precision, usable_cores())
    hardware.activate()
    mode = FewShot(spec, inputs, hardware)
    stepper, step = Stepper(mode.build(), device), 0
    while True:
        block, outputs = stepper.advance(step, spec.train.steps, 0.25)
        mode.observe(outputs, block)
        step += len(outputs["loss/total"])
        yield len(outputs["loss/total"])


def textbook_conv4():
    blocks = [
        nn.Sequential(
            nn.Conv2d(n, 64, 3, padding=1), nn.BatchNorm2d(64), nn.ReLU(), nn.MaxPool2d(2)
        )
        for n in (3, 64, 64, 64)
    ]
    return nn.Sequential(*blocks, nn.Flatten())


def easyfsl_steps(side, device):
    from easyfsl.datasets import FeaturesDataset
    from easyfsl.methods import PrototypicalNetworks
    from easyfsl.samplers import TaskSampler

    # TaskSampler passes an argument that torch's Sampler no longer takes.
    torch.utils.data.Sampler.__init__ = lambda self, data_source=None: None
    torch.set_num_threads(usable_cores())
    train = load(side)[1].train
    pixels = torch.from_numpy(train.images.pixels(np.arange(len(train.images))))
    images = (pixels.permute(0, 3, 1, 2).contiguous() / 127.5 - 1).to(device)
    dataset = FeaturesDataset(train.given.tolist(), images, train.classes)
    sampler = TaskSampler(dataset, WAYS, SHOTS, QUERIES, n_tasks=10**6)
    loader = torch.utils.data.DataLoader(
        dataset, batch_sampler=sampler, collate_fn=sampler.episodic_collate_fn
    )
    model = PrototypicalNetworks(textbook_conv4()).to(device)
    optimiser = torch.optim.Adam(model.parameters())
    for support, support_labels, queries, query_labels, _ in loader:
        optimiser.zero_grad()
        model.process_support_set(support, support_labels.to(device))
        loss = nn.functional.cross_entropy(model(queries), query_labels.to(device))
        loss.backward()
        optimiser.step()
        loss.item()
        yield 1


def milliseconds_a_step(steps):
    for seconds in (WARM_UP_SECONDS, TIMED_SECONDS):
        started, taken = time.perf_counter(), 0
        while time.perf_counter() - started < seconds:
            taken += next(steps)
    return 1000 * (time.perf_counter() - started) / taken


def in_own_process(contender, side, device):
    arguments = ["--only", contender, "--sizes", str(side), "--device", device]
    environment = ({} if contender == "easyfsl" else WORKER_ENVIRONMENT) | dict(os.environ)
    return float(subprocess.check_output([sys.executable, __file__, *arguments], env=environment))


def compare(sizes, device):
    precisions = sorted({"float32", native_precision(find_device(device))}, reverse=True)
    print(f"torch {torch.__version__} on {find_device(device)}, {usable_cores()} threads")
    print(f"ms a step: median (least to most) of {ROUNDS} rounds of {TIMED_SECONDS} s")
    missed = False
    for side in sizes:
        times = {contender: [] for contender in ("easyfsl", *precisions)}
        for _ in range(ROUNDS):
            for contender, rounds in times.items():
                rounds.append(in_own_process(contender, side, device))
        for contender, rounds in times.items():
            median = statistics.median(rounds)
            gain = statistics.median(times["easyfsl"]) / median
            short = gain < TARGETS.get(contender, 0)
            missed |= short
            verdict = f"  under the target of {TARGETS[contender]}x" if short else ""
            spread = f"({min(rounds):.1f} to {max(rounds):.1f})"
            print(f"{side:3} px  {contender:9}{median:8.1f} {spread:20}{gain:4.1f}x{verdict}")
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[32, 84])
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.only is None:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["DIALTUI_CACHE"] = cache
            sys.exit(compare(args.sizes, args.device))
    side, device = args.sizes[0], find_device(args.device)
    is_peer = args.only == "easyfsl"
    steps = easyfsl_steps(side, device) if is_peer else our_steps(side, device, args.only)
    print(milliseconds_a_step(steps))


if __name__ == "__main__":
    main()
