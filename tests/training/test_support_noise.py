import numpy as np
import pytest
import torch
from builders import spec_and_inputs
from engine_builders import CPU, mode_of, train

from dialtui.engine.contract import Block
from dialtui.engine.fewshot.evaluation import Examiner
from dialtui.engine.fewshot.prototypes import PROTOTYPES


def episodes(settings):
    spec, inputs = spec_and_inputs(settings)
    return next(Examiner(spec, inputs.test, "test", 50, CPU).episodes(5)), inputs.test.labels


@pytest.mark.parametrize("kind", ["symmetric", "pair", "outlier"])
def test_two_of_five_support_images_are_wrong_and_the_queries_stay(kind):
    clean, labels = episodes({})
    noisy, _ = episodes({"eval.support_noise": 0.4, "eval.support_noise_kind": kind})
    assert np.array_equal(noisy.queries, clean.queries)
    classes, given = labels[clean.support[..., 0]], labels[noisy.support]
    wrong = given != classes[..., None]
    assert (wrong.sum(-1) == 2).all()
    assert not (noisy.support[..., None] == noisy.queries[:, None, None]).any()
    inside = (given[..., None] == classes[:, None, None]).any(-1)[wrong]
    assert (inside == (kind != "outlier")).all()
    first, second = given[wrong].reshape(-1, 2).T
    assert (first == second).all() == (kind == "pair")


def test_robust_prototypes_resist_a_stray_image():
    support = torch.tensor([[0.0, 0], [1, 0], [2, 0], [3, 0], [44, 0]])[None, None]
    mean, median, similar = (PROTOTYPES[name](support)[0, 0, 0] for name in PROTOTYPES)
    assert (mean, median) == (10, pytest.approx(2, abs=0.05))
    assert similar == pytest.approx(1.5, abs=0.2)


@pytest.mark.parametrize("name", PROTOTYPES)
def test_one_shot_is_its_own_prototype(name):
    support = torch.rand(2, 3, 1, 4)
    torch.testing.assert_close(PROTOTYPES[name](support), support[:, :, 0])


@pytest.mark.parametrize("kind", ["exchange", "outlier"])
def test_training_meets_a_ramps_wrong_labels_as_they_arrive(kind):
    band = {"count": 18, "kind": kind, "source": "glyphs:val", "ramp_steps": 100}
    mode = mode_of({"noise": [band], "train.steps": 150, "method.name": "oracle"})
    outputs = train(mode.build(), 150)
    for first, share in ((0, 0), (50, 0.15), (100, 0.3)):
        part = {name: column[first : first + 50] for name, column in outputs.items()}
        series = mode.observe(part, Block(0, first, 150))
        assert series["cleansing/chance"].mean() == pytest.approx(share, abs=0.04)
        assert series["cleansing/dropped"].tolist() == series["cleansing/chance"].tolist()
