"""What holds for every registered method, and what defines each."""

import numpy as np
import pytest
import torch
from builders import write_dataset
from engine_builders import (
    CHOICES,
    CPU,
    batch_of,
    carry_on,
    every_method,
    every_method_and_process,
    mode_of,
    over,
    same_state,
    state_of,
    train,
)
from torch.utils._python_dispatch import TorchDispatchMode

from dialtui.engine.contract import Block
from dialtui.engine.fewshot.cleansing import smallest
from dialtui.engine.fewshot.tasks import query_losses
from dialtui.engine.hardware import Hardware, find_device, native_precision


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        self.calls.append((func, [a.shape for a in args if isinstance(a, torch.Tensor)]))
        return func(*args, **(kwargs or {}))


@every_method
def test_training_raises_validation_accuracy(choice):
    mode = mode_of(
        choice
        | {"train.steps": 200, "train.lr": 0.005, "method.filters": 16, "method.gamma": 0.2}
        | {"method.inner_steps": 1, "method.test_inner_steps": 2, "method.inner_lr": 0.4}
        | {"episode.tasks": 3, "eval.episodes": 40, "eval.shots": 5, "eval.queries": 5}
    )
    method = mode.build()
    before, _ = mode.validate(method.predictor(), carry_on)
    train(method, 200)
    assert mode.validate(method.predictor(), carry_on)[0] > before + 5


@every_method_and_process
def test_a_step_can_be_replayed_as_a_graph(choice):
    """The same operations on the same shapes, no value read, and state updated in place."""
    method, recordings = mode_of(choice).build(), []
    addresses = [tensor.data_ptr() for tensor in method.state_dict().values()]
    for offset in (0, 5):
        batch = batch_of(method, offset)
        with Recorder() as recorder:
            method.step(batch)
        recordings.append(recorder.calls)
    assert recordings[0] == recordings[1]
    waits_for_values = {torch.Tag.data_dependent_output, torch.Tag.nondeterministic_seeded}
    tagged = [op for op, _ in recordings[0] if waits_for_values & set(op.tags)]
    assert all("attention" in str(op) for op in tagged)  # which is random only with dropout
    assert not [op for op, _ in recordings[0] if "nonzero" in str(op) or "lift_fresh" in str(op)]
    assert addresses == [tensor.data_ptr() for tensor in method.state_dict().values()]


@every_method_and_process
def test_bfloat16_follows_float32(choice):
    half = Hardware(CPU.device, "bfloat16", 1)
    exact, quick = (train(mode_of(choice, h).build(), 1)["loss/total"] for h in (CPU, half))
    assert quick == pytest.approx(exact, rel=0.1)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@every_method_and_process
def test_cuda_follows_the_cpu(choice):
    device = find_device("cuda")
    mode = mode_of(choice, Hardware(device, native_precision(device), 1))
    method = mode.build()
    expected = train(mode_of(choice).build(), 3)["loss/total"]
    assert train(method, 3, device)["loss/total"] == pytest.approx(expected, rel=0.15)
    figures = mode.validate(method.predictor(), carry_on)[1] | mode.inspect(method.predictor())
    assert all(np.isfinite(list(figures.values())))


def test_images_kept_on_the_device_equal_those_read_from_the_cache():
    class Roomy(Hardware):
        def has_room_for(self, size):
            return True

    read, kept = (train(mode_of({}, h).build(), 2) for h in (CPU, Roomy(CPU.device, "float32", 1)))
    assert read["loss/total"].tolist() == kept["loss/total"].tolist()


@over([choice for choice in CHOICES if choice["method.name"] != "dial-plus"])
def test_episodic_methods_under_one_seed_meet_the_same_weights_and_episodes(choice):
    method, plain = (mode_of(choice | extra).build() for extra in ({}, {"method.name": "plain"}))
    assert same_state(state_of(method.net), state_of(plain.net))
    assert torch.equal(batch_of(method)["primary"], batch_of(plain)["primary"])


def test_dial_without_its_auxiliary_terms_is_spl():
    dial = mode_of({"method.alpha1": 1, "method.alpha2": 0}).build()
    spl = mode_of({"method.name": "spl"}).build()
    assert "auxiliary" not in batch_of(dial)
    assert train(dial, 5)["loss/total"].tolist() == train(spl, 5)["loss/total"].tolist()
    assert same_state(state_of(dial.net), state_of(spl.net))


def test_spl_without_dropping_is_plain():
    spl = mode_of({"method.name": "spl", "method.gamma": 0}).build()
    plain = mode_of({"method.name": "plain"}).build()
    assert train(spl, 5)["loss/total"].tolist() == train(plain, 5)["loss/total"].tolist()


def test_dial_cleanses_the_tasks_that_it_is_told_to():
    first = {
        where: train(mode_of({"method.cleanse": where}).build(), 1)
        for where in ("both", "primary", "auxiliary", "none")
    }
    for kind, other in (("primary", "auxiliary"), ("auxiliary", "primary")):
        loss = {where: outputs[f"loss/{kind}"][0] for where, outputs in first.items()}
        assert loss["both"] == loss[kind] < loss[other] == loss["none"]


def test_alpha2_pulls_the_two_kinds_of_feature_together(tmp_path):
    other = str(write_dataset(tmp_path / "colours", side=28))
    estimates = {}
    for alpha2 in (0, 2):
        settings = {"data.auxiliary": other, "method.alpha2": alpha2, "train.steps": 200}
        outputs = train(mode_of(settings | {"method.critic_steps": 3}).build(), 200)
        estimates[alpha2] = outputs["critic/estimate"][-50:].mean()
    assert estimates[2] < estimates[0] / 2


@pytest.mark.parametrize("peer_data", ["auxiliary", "primary"])
def test_co_teaching_nets_train_on_each_others_choice(peer_data):
    settings = {"method.name": "co-teaching", "method.gamma_ramp": 0, "method.peer_data": peer_data}
    method = mode_of(settings).build()
    batch = batch_of(method)
    groups = method.tasks(batch)
    own, peers = (
        [query_losses(logits) for logits in method.learner(net, *groups).logits]
        for net in (method.net, method.peer)
    )
    outputs, half = method.step(batch), torch.tensor(0.5)
    assert len(groups) == (2 if peer_data == "auxiliary" else 1)
    assert outputs["loss/total"] == (own[0] * smallest(peers[0], half)).mean()
    assert outputs["loss/peer"] == (peers[-1] * smallest(own[-1], half)).mean()
    assert not torch.equal(outputs["query/kept"], smallest(own[0], half))


def test_co_teachings_drop_rate_rises_over_the_first_twentieth():
    gamma = mode_of({"method.name": "co-teaching"}).build().draw(Block(0, 0, 400))["gamma"]
    assert gamma[[0, 10, 20, 40]] == pytest.approx([0, 0.25, 0.5, 0.5])
