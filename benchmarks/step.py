"""Few-shot training steps beside their peers.

plain: a 5-way task of 5 shots and 15 queries (100 images), beside easyfsl with its images in the
device's memory. dial: the default step, with views, critic and statistics, beside the same easyfsl
step, for each 100 of its images. fomaml: the default step, beside a loop over tasks in plain torch.
"""

import argparse
import copy
import os
import sys
import tempfile

import numpy as np
import torch
import torch.nn.functional as F
from rounds import milliseconds_a_step, our_steps, race
from torch import nn

from dialtui.data.library import Library
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.fewshot.sampler import Sampler
from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.processes import usable_cores
from dialtui.spec.settings import assign, resolve

WAYS, SHOTS, QUERIES = 5, 5, 15
CASES = {
    "plain": {
        "method.name": "plain",
        "episode.tasks": 1,
        "episode.shots": SHOTS,
        "episode.queries": QUERIES,
    },
    "dial": {"method.name": "dial", "noise.ratio": 0.1},
    "fomaml": {"method.name": "plain", "method.learner": "fomaml"},
}
CPU_TARGETS, GPU_TARGET, FOMAML_TARGET, DIAL_ALLOWANCE = {32: 4.5, 84: 7}, 10, 2, 1.15


def load(case, side):
    spec = resolve(assign({"data.image_size": side}, CASES[case]))
    inputs = Library().inputs(spec)
    return inputs.complete(spec), inputs


def textbook_conv4(filters=64, **norm):
    blocks = [
        nn.Sequential(
            nn.Conv2d(inputs, filters, 3, padding=1),
            nn.BatchNorm2d(filters, **norm),
            nn.ReLU(),
            nn.MaxPool2d(2),
        )
        for inputs in (3, filters, filters, filters)
    ]
    return nn.Sequential(*blocks, nn.Flatten())


def images_on(device, train):
    pixels = torch.from_numpy(train.images.pixels(np.arange(len(train.images))))
    return (pixels.permute(0, 3, 1, 2).contiguous() / 127.5 - 1).to(device)


def easyfsl_steps(side, device):
    from easyfsl.datasets import FeaturesDataset
    from easyfsl.methods import PrototypicalNetworks
    from easyfsl.samplers import TaskSampler

    # TaskSampler passes an argument that torch's Sampler no longer takes.
    torch.utils.data.Sampler.__init__ = lambda self, data_source=None: None
    train = load("plain", side)[1].train
    dataset = FeaturesDataset(train.given.tolist(), images_on(device, train), train.classes)
    sampler = TaskSampler(dataset, WAYS, SHOTS, QUERIES, n_tasks=10**6)
    loader = torch.utils.data.DataLoader(
        dataset, batch_sampler=sampler, collate_fn=sampler.episodic_collate_fn
    )
    model = PrototypicalNetworks(textbook_conv4()).to(device)
    optimiser = torch.optim.Adam(model.parameters())
    for support, support_labels, queries, query_labels, _ in loader:
        optimiser.zero_grad()
        model.process_support_set(support, support_labels.to(device))
        loss = F.cross_entropy(model(queries), query_labels.to(device))
        loss.backward()
        optimiser.step()
        loss.item()
        yield 1


def task_loop_steps(side, device):
    spec, inputs = load("fomaml", side)
    method, episode, images = spec.method, spec.episode, images_on(device, inputs.train)
    head = nn.Linear(method.filters * (side // 16) ** 2, WAYS)
    net = nn.Sequential(textbook_conv4(method.filters, track_running_stats=False), head).to(device)
    adapted, optimiser = copy.deepcopy(net), torch.optim.Adam(net.parameters())
    inner = torch.optim.SGD(adapted.parameters(), method.inner_lr)
    sampler, random = Sampler(inputs.train.given), np.random.default_rng(0)
    labels = torch.arange(WAYS, device=device)

    def backward(rows):
        inner.zero_grad()
        logits = adapted(images[rows.ravel()])
        F.cross_entropy(logits, labels.repeat_interleave(rows.shape[1])).backward()

    while True:
        optimiser.zero_grad()
        for rows in sampler.episodes(
            random, (episode.tasks,), WAYS, episode.shots + episode.queries
        ):
            adapted.load_state_dict(net.state_dict())
            for _ in range(method.inner_steps):
                backward(rows[:, : episode.shots])
                inner.step()
            backward(rows[:, episode.shots :])
            for weight, own in zip(net.parameters(), adapted.parameters(), strict=True):
                weight.grad = own.grad if weight.grad is None else weight.grad + own.grad
        optimiser.step()
        head.bias[0].item()
        yield 1


def time_one(name, side, device):
    peers = {"easyfsl": easyfsl_steps, "task-loop": task_loop_steps}
    if name in peers:
        torch.set_num_threads(usable_cores())
        return milliseconds_a_step(peers[name](side, device))
    case, precision = name.split("/")
    spec, inputs = load(case, side)
    hardware = Hardware(device, precision, usable_cores())
    hardware.activate()
    milliseconds = milliseconds_a_step(our_steps(FewShot(spec, inputs, hardware), device))
    return milliseconds * (100 / spec.images_a_step if case == "dial" else 1)


def compare(cases, side, device, rounds):
    """Whether a target was missed."""
    native, arguments = native_precision(device), ["--sizes", side, "--device", device]
    is_gpu, missed = device.type == "cuda", False
    if "protonet" in cases:
        print(f"ProtoNet at {side} px, for 100 images")
        plain, dial = f"plain/{native}", f"dial/{native}"
        targets = {"plain/float32": 0, plain: GPU_TARGET if is_gpu else CPU_TARGETS.get(side, 0)}
        times, missed = race(
            __file__, arguments, "easyfsl", targets | {dial: is_gpu * GPU_TARGET}, rounds
        )
        print(f"  An image costs dial {times[dial] / times[plain] - 1:+.0%} against plain.")
        missed |= times[dial] > DIAL_ALLOWANCE * times[plain]
    if "fomaml" in cases:
        print(f"FOMAML at {side} px")
        targets = {"fomaml/float32": 0, f"fomaml/{native}": FOMAML_TARGET}
        missed |= race(__file__, arguments, "task-loop", targets, rounds)[1]
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[32, 84])
    parser.add_argument("--learners", nargs="+", default=["protonet", "fomaml"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    args = parser.parse_args()
    device = find_device(args.device)
    if args.only:
        print(time_one(args.only, args.sizes[0], device))
        return
    print(f"torch {torch.__version__} on {device}, {usable_cores()} threads")
    with tempfile.TemporaryDirectory() as cache:
        os.environ.setdefault("DIALTUI_CACHE", cache)
        missed = [compare(args.learners, side, device, args.rounds) for side in args.sizes]
    sys.exit(any(missed))


if __name__ == "__main__":
    main()
