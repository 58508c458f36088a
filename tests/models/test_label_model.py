"""The algorithms of audit and predict, on features whose true classes are known."""

import numpy as np
import pytest
from scipy.special import expit

from dialtui.models import spaces
from dialtui.models.audit import average_precision
from dialtui.models.label_model import LabelModel


def clusters(sizes, spread=1.2, width=48, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.random.default_rng(0).normal(size=(len(sizes), width))
    scatter = np.random.default_rng([1, seed]).normal(size=(len(truth), width))
    return (5 + centres[truth] + spread * scatter).astype(np.float32), truth


@pytest.mark.parametrize(("kind", "rate"), [("symmetric", 0.2), ("pair", 0.35), ("pair", 0)])
def test_wrong_labels_are_found_counted_and_corrected(kind, rate):
    features, truth = clusters([40] * 30)
    random = np.random.default_rng(2)
    wrong = np.arange(len(truth)) % 40 < 40 * rate
    shifts = 1 if kind == "pair" else random.integers(1, 30, len(truth))
    model = LabelModel(features, np.where(wrong, (truth + shifts) % 30, truth))
    assert expit(model.log_odds()).mean() == pytest.approx(rate, abs=0.02)
    if rate:
        assert average_precision(wrong[np.argsort(-model.log_odds())]) > 0.98
        assert (model.alternatives() == truth)[wrong].mean() > 0.95


def test_a_class_may_be_several_clusters():
    features, cluster = clusters([30] * 40, spread=0.5, width=16)
    wrong = np.arange(len(cluster)) % 10 == 0
    odds = LabelModel(features, cluster % 2 ^ wrong).log_odds()
    assert average_precision(wrong[np.argsort(-odds)]) > 0.95


@pytest.mark.parametrize("size", [10, 150])
def test_a_class_of_one_is_suspect_only_if_it_looks_like_another(size):
    features, labels = clusters([size] * 3 + [1, 2], spread=0.5)
    labels[0] = 5
    model = LabelModel(features, labels)
    assert np.flatnonzero(model.log_odds() > 0).tolist() == [0]
    assert model.alternatives()[0] == 0


@pytest.mark.parametrize("sizes", [[1, 1], [1, 2], [1] * 500, [1, 600]])
@pytest.mark.parametrize("scale", [0, 1])
def test_the_least_input_gives_finite_answers(sizes, scale):
    features, labels = clusters(sizes)
    with np.errstate(divide="raise", invalid="raise"):
        model = LabelModel(scale * features, labels)
        assert np.isfinite(model.log_odds()).all()
        assert np.isfinite(model.classify(features)[1]).all()
    assert (model.alternatives() != labels).all()


def test_wrong_examples_are_outvoted_and_queries_are_classified_alone():
    features, labels = clusters([5] * 5, spread=0.8)
    queries, answers = clusters([40] * 5, spread=0.8, seed=1)
    given = np.where(np.arange(25) % 5 < 2, (labels + 1) % 5, labels)
    model = LabelModel(features, given)
    named, chances = model.classify(queries)
    assert (named == answers).mean() > 0.97
    assert model.classify(queries[7:8])[1][0] == pytest.approx(chances[7], abs=1e-5)


def test_confidence_is_calibrated_and_blind_to_the_number_of_examples():
    features, labels = clusters([10, 20, 40, 80, 160], spread=3)
    queries, answers = clusters([400] * 5, spread=3, seed=1)
    named, chances = LabelModel(features, labels).classify(queries)
    assert chances.mean() == pytest.approx((named == answers).mean(), abs=0.07)
    assert np.bincount(named).min() > 200


def test_neighbours_of_a_large_set_are_near_and_never_the_image_itself(monkeypatch):
    monkeypatch.setattr(spaces, "_SEARCHED", 2100)
    features, labels = clusters([100] * 42, spread=0.5)
    features[1] = features[0]
    found = spaces.neighbours(spaces.Space(features, whiten=False)(features), 5)
    assert (found != np.arange(len(found))[:, None]).all() and found[1, 0] == 0
    assert (labels[found] == labels[:, None]).mean() > 0.98
