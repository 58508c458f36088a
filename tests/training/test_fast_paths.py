"""Each fast path against the plain computation that it stands for."""

import copy
import math

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from engine_builders import CPU, every_method_and_process, mode_of, same_state, state_of
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from dialtui.data.library import Library
from dialtui.engine.fewshot import first_block
from dialtui.engine.fewshot.backbones import Backbone
from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.engine.replay import Replay
from dialtui.engine.stepper import Stepper
from dialtui.spec.settings import resolve

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


class Tape(TorchDispatchMode):
    """A CUDA graph's rules on a CPU: the same kernels on the same memory, and no Python."""

    def __init__(self, step):
        super().__init__()
        self._calls = []
        with self:
            self.outputs = step()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        result = func(*args, **(kwargs or {}))
        if not func.is_view:
            self._calls.append((func, args, kwargs or {}, result))
        return result

    @torch.no_grad()
    def replay(self):
        for func, args, kwargs, result in self._calls:
            for old, new in zip(*map(tree_leaves, (result, func(*args, **kwargs))), strict=True):
                if isinstance(old, torch.Tensor) and old.data_ptr() != new.data_ptr():
                    old.copy_(new)


def taped(step):
    tape = Tape(step)
    return tape.replay, tape.outputs


def outputs_of(stepper, steps):
    parts, step = [], 0
    while step < steps:
        parts.append(stepper.advance(step, steps, math.inf)[1])
        step += len(parts[-1]["loss/total"])
    return {name: np.concatenate([part[name] for part in parts]).tolist() for name in parts[0]}


@every_method_and_process
def test_replaying_a_recorded_step_equals_running_it(choice):
    settings = choice | {"train.steps": 8, "method.inner_steps": 2, "method.warm_up": 0.5}
    eager, recorded = (mode_of(settings).build() for _ in range(2))
    replaying = Stepper(recorded, CPU.device)
    replaying.record(taped)
    assert outputs_of(replaying, 8) == outputs_of(Stepper(eager, CPU.device), 8)
    assert same_state(state_of(recorded), state_of(eager))


@needs_cuda
@every_method_and_process
def test_cuda_graphs_follow_eager_steps(choice):
    device = find_device("cuda")
    hardware = Hardware(device, native_precision(device), 1)
    eager, recorded = (mode_of(choice, hardware).build() for _ in range(2))
    eager.capturable = False
    steppers = [Stepper(method, device) for method in (eager, recorded)]
    assert [isinstance(stepper.step, Replay) for stepper in steppers] == [False, True]
    expected, replayed = (outputs_of(stepper, 4)["loss/total"] for stepper in steppers)
    assert replayed == pytest.approx(expected, rel=0.05)


def textbook(backbone):
    """The same weights, in float64, through torch's own layers in the paper's order."""
    layers = []
    for conv, norm, *_ in copy.deepcopy(backbone.layers):
        plain = nn.Conv2d(conv.in_channels, conv.out_channels, 3, padding=1, bias=False)
        plain.weight = conv.weight
        layers += [plain, norm, nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Flatten()).to("cpu", torch.float64)


def loss_and_gradient(net, features):
    loss = F.cross_entropy(features[:, :5].double().cpu(), torch.arange(len(features)) % 5)
    parts = torch.autograd.grad(loss, list(net.parameters()))
    return loss.item(), torch.cat([part.flatten() for part in parts]).double().cpu()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_cuda)])
@pytest.mark.parametrize(("side", "threads"), [(28, 1), (33, 2)])  # each has its own first layer
@pytest.mark.parametrize(
    ("precision", "loss_within", "gradient_within"),
    [("float32", 1e-5, 1e-3), ("bfloat16", 2e-3, 0.25)],
)
def test_the_backbone_equals_the_textbook_one(
    device, side, threads, precision, loss_within, gradient_within, monkeypatch
):
    monkeypatch.setattr(first_block, "_WINDOWS_AT_ONCE", 3000)
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", False)
    spec = resolve({"data.image_size": side})
    glyphs = Library().train(spec).images.pixels(np.arange(0, 800, 20))  # flat, so with many ties
    torch.manual_seed(0)
    fast = Backbone(spec, Hardware(find_device(device), precision, threads)).to(device)
    with torch.no_grad():
        for norm in (block[1] for block in fast.layers):
            norm.weight.normal_()  # half of the signs turn a maximum into a minimum
            norm.bias.normal_(0, 0.3)
    plain, images = textbook(fast), torch.from_numpy(glyphs)
    pixels = (images.double() / 127.5 - 1).permute(0, 3, 1, 2)
    torch.set_num_threads(threads)
    try:
        for training in (True, False):
            loss, gradient = loss_and_gradient(fast, fast.train(training)(images.to(device)))
            exact_loss, exact = loss_and_gradient(plain, plain.train(training)(pixels))
            assert loss == pytest.approx(exact_loss, rel=loss_within)
            assert (gradient - exact).norm() < gradient_within * exact.norm()
    finally:
        torch.set_num_threads(1)
