import itertools
import multiprocessing
import os
import shutil
import signal

import pytest
import safetensors.torch
from engine_builders import every_method_and_process, loop_of, mode_of, same_state, state_of
from faults import curves
from regression_builders import SMALL

from dialtui.engine import loop as loop_module
from dialtui.engine.checkpoint import load_checkpoint
from dialtui.engine.contract import Block, Diverged
from dialtui.engine.reporter import Reporter, Stopped

# Each process to be killed is forked from one that has loaded torch and done nothing with it.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["dialtui.engine.worker", "pytest"])


def train_until_killed(settings, environment, saved, killed):
    """Its last checkpoint is of step `saved`, and its events go on to `killed`."""
    os.environ.update(environment)
    loop_module.EVENT_SECONDS = 0

    class Doomed(Reporter):
        def pulse(self):
            if self._status.step == saved:
                loop._save()
            if self._status.step == killed:
                signal.raise_signal(signal.SIGKILL)

    _, loop = loop_of(settings, reporter_class=Doomed)
    loop.run()


def stopping_at(step, phase="training"):
    class Stopping(Reporter):
        def pulse(self):
            if self._status.step >= step and self._status.phase == phase:
                raise Stopped

    return Stopping


@every_method_and_process
def test_a_run_that_is_stopped_killed_and_resumed_equals_an_unbroken_one(choice, monkeypatch):
    monkeypatch.setattr(loop_module, "EVENT_SECONDS", 0)  # so that it can stop at any step
    settings = {"train.steps": 104, "noise.ratio": 0.3, "method.inner_steps": 1}
    if choice.get("mode") == "regression":
        settings = SMALL | {"train.steps": 104, "tasks.noisy_share": 0.3}
    settings |= choice
    run, loop = loop_of(settings)
    expected, expected_curves = loop.run(), curves(run)
    shutil.rmtree(run.path)

    for stop in ((7, "training"), (52, "validating"), None, (101, "training"), (104, "testing")):
        if stop:
            with pytest.raises(Stopped):
                loop_of(settings, reporter_class=stopping_at(*stop))[1].run()
            continue
        child = FORKS.Process(target=train_until_killed, args=(settings, dict(os.environ), 58, 66))
        child.start()
        child.join()
        assert child.exitcode == -signal.SIGKILL
        assert load_checkpoint(run.checkpoint_path)[0].step < curves(run)["loss/total"][0][-1]
    resumed = loop_of(settings)[1].run()
    assert resumed | {"train_seconds": 0} == expected | {"train_seconds": 0}
    assert curves(run) == expected_curves
    assert expected_curves["loss/total"][0] == list(range(1, 105))


@pytest.mark.parametrize(("truncated", "step"), [(1, 2), (2, 0)])
def test_a_truncated_checkpoint_gives_way_to_the_one_before(truncated, step, monkeypatch):
    monkeypatch.setattr(loop_module, "EVENT_SECONDS", 0)
    run, loop = loop_of()
    expected, expected_curves = loop.run(), curves(run)
    shutil.rmtree(run.path)
    for stop in (2, 4):
        with pytest.raises(Stopped):
            loop_of(reporter_class=stopping_at(stop))[1].run()
    for path in [run.checkpoint_path, run.previous_path][:truncated]:
        os.truncate(path, path.stat().st_size - 100)
    assert loop_of()[1].run() | {"train_seconds": 0} == expected | {"train_seconds": 0}
    assert run.events_path.read_text().rpartition('"resume":')[2].startswith(f"{step}}}")
    assert curves(run) == expected_curves


def test_the_best_weights_are_stored_without_moments_and_load_whole():
    run, loop = loop_of({"train.steps": 100, "method.name": "co-teaching"})
    validated, scores = [], iter([2, 1])

    def validate(predictor, pulse):
        validated.append(state_of(loop._method))
        return next(scores), {}

    loop._mode.validate = validate
    assert loop.run()["best_step"] == 50
    parts = load_checkpoint(run.checkpoint_path)[1]
    assert same_state(parts["last"], validated[1])
    moments = {name: tensor for name, tensor in validated[1].items() if "optimiser" in name}
    assert same_state(parts["best"], validated[0] | moments)
    stored = [name for name in safetensors.torch.load_file(run.checkpoint_path) if "best/" in name]
    assert {name.partition(".")[0] for name in stored} == {"best/net", "best/peer"}


def test_no_steps_tests_the_untrained_net():
    metrics = loop_of({"train.steps": 0})[1].run()
    assert (metrics["steps"], metrics["best_step"]) == (0, 0)
    assert 0 < metrics["val_accuracy_5shot"] < 100


def test_divergence_ends_the_run():
    with pytest.raises(Diverged, match="at step 2"):
        loop_of({"train.lr": 1e30})[1].run()
    with pytest.raises(Diverged, match="not finite"):
        loop_of({"train.lr": 1e30, "train.steps": 1})[1].run()


def test_the_learning_rate_follows_a_cosine():
    rates = [
        mode_of({"train.decay": decay}).build().draw(Block(0, 50, 150))["lr"]
        for decay in ("cosine", "none")
    ]
    assert rates[0][[0, 25]] == pytest.approx([0.75e-3, 0.5e-3])
    assert rates[1] == pytest.approx([1e-3] * 50)


def test_dial_streams_every_live_panel():
    run, loop = loop_of({"noise.ratio": 0.2})
    loop.run()
    names = {
        "loss": ["total", "primary", "auxiliary"],
        "critic": ["estimate", "gradient_norm"],
        "cleansing": ["dropped", "precision", "recall", "chance"],
        "w1": ["exact", "floor"],
        "val": ["accuracy_1shot", "accuracy_5shot"],
    }
    assert set(curves(run)) == {f"{group}/{name}" for group in names for name in names[group]}
    histogram = run.snapshot()["histogram"]
    assert sum(itertools.chain(histogram["right"], histogram["wrong"])) == 6 * 2 * 15
    assert len(run.snapshot()["feature_map"]["auxiliary"]) == 64
