"""The engine's real parts, in the test's own process."""

import math

import numpy as np
import pytest
import torch
from builders import experiment, spec_and_inputs
from regression_builders import regression_of

from dialtui.data.library import Library
from dialtui.engine.contract import Block
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.hardware import Hardware
from dialtui.engine.loop import Loop
from dialtui.engine.modes import open_mode
from dialtui.engine.reporter import Reporter
from dialtui.engine.stepper import Stepper
from dialtui.runs.planning import make_plan
from dialtui.spec.methods import METHODS

CPU = Hardware(torch.device("cpu"), "float32", 1)
CPU.activate()

CHOICES = [
    {"method.name": name, "method.learner": learner}
    for name, method in METHODS.items()
    for learner in method.learners
]
PROCESSES = [
    {"mode": "regression", "model.name": name, "curriculum.order": order, "model.optimiser": kind}
    for name, order, kind in (
        ("np", "easy-first", "adamw"),
        ("cnp", "none", "muon"),
        ("anp", "hard-first", "adamw"),
        ("tnp", "random", "muon"),
    )
]


def over(choices):
    return pytest.mark.parametrize("choice", choices, ids=lambda c: "-".join(c.values()))


every_method, every_method_and_process = over(CHOICES), over(CHOICES + PROCESSES)
every_learner = pytest.mark.parametrize("learner", ["protonet", "fomaml"])


def mode_of(settings=None, hardware=CPU):
    if (settings or {}).get("mode") == "regression":
        return regression_of(settings, hardware)
    return FewShot(*spec_and_inputs(settings), hardware)


def train(method, steps, device=CPU.device):
    """The outputs of the first steps."""
    stepper, parts, step = Stepper(method, device), [], 0
    while step < steps:
        parts.append(stepper.advance(step, steps, math.inf)[1])
        step += len(parts[-1]["loss/total"])
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def batch_of(method, offset=0):
    draws = method.draw(Block(0, 0, method.spec.train.steps))
    return {name: torch.as_tensor(draw[offset]) for name, draw in draws.items()}


def loop_of(settings=None, mode_class=None, reporter_class=Reporter):
    entry = make_plan(experiment(settings), Library()).entries[0]
    entry.run.write_request(entry.request)
    if mode_class:
        mode = mode_class(*spec_and_inputs(settings), CPU)
    else:
        mode = open_mode(entry.request, CPU)
    return entry.run, Loop(entry.run, mode, CPU, reporter_class(entry.run, entry.spec.train.steps))


def state_of(module):
    return {name: tensor.clone() for name, tensor in module.state_dict().items()}


def same_state(first, second):
    return first.keys() == second.keys() and all(torch.equal(first[k], second[k]) for k in first)


def carry_on():
    pass
