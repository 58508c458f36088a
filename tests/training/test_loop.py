import itertools
import shutil

import pytest
from engine_builders import every_method, loop_of, mode_of

from dialtui.engine import loop as loop_module
from dialtui.engine.contract import Block, Diverged
from dialtui.engine.reporter import Reporter, Stopped
from dialtui.runs.events import EventReader


def curves(run):
    reader = EventReader(run.events_path)
    reader.poll()
    return {name: (s.steps.tolist(), s.values.tobytes()) for name, s in reader.series.items()}


def stopping_at(step, phase="training"):
    class Stopping(Reporter):
        def pulse(self):
            if self._status.step >= step and self._status.phase == phase:
                raise Stopped

    return Stopping


@every_method
def test_a_resumed_run_equals_an_unbroken_one(choice, monkeypatch):
    monkeypatch.setattr(loop_module, "EVENT_SECONDS", 0)  # so that it can stop at any step
    settings = choice | {"train.steps": 104, "noise.ratio": 0.3, "method.inner_steps": 1}
    run, loop = loop_of(settings)
    expected, expected_curves = loop.run(), curves(run)
    shutil.rmtree(run.path)

    for stop in ((7, "training"), (52, "validating"), (101, "training"), (104, "testing")):
        with pytest.raises(Stopped):
            loop_of(settings, reporter_class=stopping_at(*stop))[1].run()
    resumed = loop_of(settings)[1].run()
    assert resumed | {"train_seconds": 0} == expected | {"train_seconds": 0}
    assert curves(run) == expected_curves
    assert expected_curves["loss/total"][0] == list(range(1, 105))


def test_a_damaged_checkpoint_starts_the_run_again():
    run, loop = loop_of()
    expected, expected_curves = loop.run(), curves(run)
    run.checkpoint_path.write_bytes(run.checkpoint_path.read_bytes()[:-100])
    assert loop_of()[1].run()["accuracy_1shot"] == expected["accuracy_1shot"]
    assert curves(run) == expected_curves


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
