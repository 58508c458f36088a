"""The rules that keep results honest. docs/methods.md states them."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from builders import experiment, spec_and_inputs, write_dataset
from engine_builders import (
    CPU,
    carry_on,
    every_learner,
    every_method,
    loop_of,
    mode_of,
    same_state,
    state_of,
    train,
)

from dialtui.data.library import Library
from dialtui.engine.fewshot.evaluation import Examiner
from dialtui.engine.fewshot.learner import Predictor
from dialtui.engine.fewshot.mode import FewShot
from dialtui.report.formats import render
from dialtui.report.results import make_report
from dialtui.runs.planning import make_plan


class ByPlace(Predictor):
    """Would score 100% if queries lay class after class."""

    def __init__(self):
        self.queries_seen = 0

    def features(self, images):
        return images.flatten(1).float()

    def __call__(self, support, queries):
        self.queries_seen += queries.shape[0] * queries.shape[1]
        return torch.eye(5).repeat_interleave(3, 0).expand(len(queries), -1, -1)


def test_1_a_predictor_learns_nothing_of_query_labels_and_every_query_counts():
    spec, inputs = spec_and_inputs({"eval.shots": 1})
    predictor = ByPlace()
    accuracies = Examiner(spec, inputs.test, "test", 1200, CPU).accuracies(predictor, carry_on)[1]
    assert accuracies.mean() == pytest.approx(20, abs=1.5)
    assert (len(accuracies), predictor.queries_seen) == (1200, 1200 * 15)


def test_1_evaluation_never_cleanses():
    modes = [mode_of({"method.name": "plain"}), mode_of({"method.gamma": 0.9})]
    plain, dial = (mode.test(mode.build().predictor(), carry_on) for mode in modes)
    assert plain == dial


@every_method
def test_2_evaluation_leaves_the_model_as_it_was(choice):
    mode = mode_of(choice)
    method = mode.build()
    train(method, 2)
    before = state_of(method)
    mode.validate(method.predictor(), carry_on)
    mode.inspect(method.predictor())
    mode.test(method.predictor(), carry_on)
    assert same_state(before, state_of(method))
    assert all(module.training for module in method.modules())


@every_learner
def test_2_a_prediction_does_not_depend_on_the_other_queries(learner):
    method = mode_of({"method.learner": learner}).build()
    train(method, 2)
    predictor, random = method.predictor(), torch.Generator().manual_seed(0)
    images = torch.randint(0, 256, (15, 28, 28, 3), dtype=torch.uint8, generator=random)
    images[6:] //= 8

    def first_query(count):
        encoded = predictor.encode(images[: 5 + count])
        return predictor(encoded[None, :5, None], encoded[None, 5:])[0, 0]

    torch.testing.assert_close(first_query(1), first_query(10), atol=1e-5, rtol=1e-4)


def test_3_the_weights_that_validate_best_are_tested_once():
    scores, validated, tested = iter([10, 30, 20]), [], []

    class Scripted(FewShot):
        def validate(self, predictor, pulse):
            validated.append(state_of(predictor.net))
            score = next(scores)
            return score, {"accuracy_1shot": score}

        def test(self, predictor, pulse):
            tested.append(state_of(predictor.net))
            return {}

    metrics = loop_of({"train.steps": 150, "eval.validations": 3}, Scripted)[1].run()
    assert (metrics["best_step"], metrics["val_accuracy_1shot"]) == (100, 30)
    assert [same_state(tested[0], state) for state in validated] == [False, True, False]
    assert len(tested) == 1


def test_3_test_images_decide_nothing_before_the_test(tmp_path):
    first = write_dataset(tmp_path / "first")
    second = shutil.copytree(first, tmp_path / "second")
    for path in (second / "test").rglob("0.png"):
        shutil.copy(first / "train" / "train0" / "0.png", path)
    runs = [loop_of({"data.primary": str(folder)}) for folder in (first, second)]
    metrics = [loop.run() for _, loop in runs]
    assert runs[0][0].events_path.read_bytes() == runs[1][0].events_path.read_bytes()
    assert metrics[0]["accuracy_1shot"] != metrics[1]["accuracy_1shot"]


@every_method
def test_4_a_method_trains_the_same_whichever_labels_are_the_wrong_ones(choice):
    spec, inputs = spec_and_inputs(choice | {"noise.ratio": 0.4})
    other_truth = replace(inputs.train, truth=np.roll(inputs.train.truth, 17))
    modes = [FewShot(spec, i, CPU) for i in (inputs, replace(inputs, train=other_truth))]
    methods = [mode.build() for mode in modes]
    for method in methods:
        train(method, 3)
    assert same_state(*map(state_of, methods)) == (choice["method.name"] != "oracle")
    wrong = [mode.test(methods[0].predictor(), carry_on)["noisy_labels"] for mode in modes]
    assert wrong[0] != wrong[1]


def test_5_auxiliary_images_are_the_validation_splits_by_default():
    _, inputs = spec_and_inputs()
    assert inputs.auxiliary.fingerprint == inputs.val.images.fingerprint
    assert not inputs.saw_test_images


@pytest.mark.parametrize("auxiliary", ["test", "glyphs:test", "glyphs", ["val", "test"]])
def test_5_a_result_that_saw_test_images_says_so(auxiliary):
    settings = {"data.auxiliary": auxiliary}
    assert loop_of(settings)[1].run()["saw_test_images"] is True
    table = render(make_report(make_plan(experiment(settings), Library())), "text")
    assert "DIAL †" in table
    assert "† saw test images" in table


def test_5_a_copy_of_the_test_images_counts_but_an_unused_setting_does_not(tmp_path):
    primary = write_dataset(tmp_path / "photos")
    copy = shutil.copytree(primary / "test", tmp_path / "unlabelled")
    settings = {"data.primary": str(primary), "data.auxiliary": str(copy)}
    assert spec_and_inputs(settings)[1].saw_test_images
    assert not spec_and_inputs(settings | {"method.name": "spl"})[1].saw_test_images
