"""What defines each baseline, on cases small enough to work out on paper."""

import math

import numpy as np
import pytest
import torch
from engine_builders import batch_of, carry_on, every_learner, mode_of, same_state, state_of, train
from torch import tensor

from dialtui.engine.contract import Block
from dialtui.engine.fewshot.methods import fsr, mixup
from dialtui.engine.fewshot.protonet import nearness
from dialtui.engine.fewshot.tasks import query_losses

LN3 = math.log(3)  # logits (ln 3, 0) are the probabilities (3/4, 1/4)


def test_plain_is_the_mean_cross_entropy():
    losses = query_losses(tensor([[[LN3, 0], [LN3, 0]]]))
    assert losses[0].tolist() == pytest.approx([math.log(4 / 3), math.log(4)])
    outputs = train(mode_of({"method.name": "plain"}).build(), 1)
    assert outputs["loss/total"] == pytest.approx(outputs["query/loss"].mean())


def test_weight_decay_alone_moves_each_weight_one_learning_rate_towards_zero():
    method = mode_of({"method.name": "weight-decay", "method.weight_decay": 1}).build()
    scale = method.net.layers[0][1].weight  # BatchNorm's, which starts at 1
    method.optimiser.descend(0 * sum(weight.sum() for weight in method.net.parameters()), 0.01)
    assert scale.tolist() == pytest.approx([0.99] * 8)


def test_mixup_blends_queries_and_their_losses_alike():
    partners, share = tensor([[1, 0]]), tensor([0.75])
    queries = tensor([100, 200], dtype=torch.uint8).view(1, 2, 1, 1, 1)
    assert mixup.blend(queries, partners, share).flatten().tolist() == [125, 175]
    loss = mixup.blended_loss(tensor([[[LN3, 0], [0, LN3]]]), partners, share)
    assert loss.item() == pytest.approx(0.75 * math.log(4 / 3) + 0.25 * math.log(4))


def test_co_teaching_picks_by_the_teachers_losses():
    method = mode_of({"method.name": "co-teaching"}).build()
    teacher = tensor([[[1.0, 0], [4, 0], [0, 3], [0, 2]]])
    kept = method.teach(teacher, -teacher, {"gamma": tensor(0.5)})
    assert kept.tolist() == [[False, True, True, False]]


def test_co_teaching_plus_picks_among_disagreements_or_else_among_all():
    method = mode_of({"method.name": "co-teaching-plus"}).build()
    teacher = tensor([[1.0, 0], [4, 0], [0, 3], [0, 2]]).expand(2, -1, -1)
    student = teacher.clone()
    student[0, [0, 3]] *= -1
    kept = method.teach(teacher, student, {"gamma": tensor(0.5)})
    assert kept.tolist() == [[False, False, False, True], [False, True, True, False]]


def test_fsrs_gradients_are_autograds():
    torch.manual_seed(0)
    prototypes, queries = torch.randn(1, 3, 4), torch.randn(1, 6, 4)
    jacobian = torch.func.jacrev(lambda p: query_losses(nearness(p, queries)))(prototypes)
    torch.testing.assert_close(fsr.gradients(prototypes, queries), jacobian[:, :, 0])


def test_fsr_weighs_queries_by_agreement_with_the_dictionary():
    # The prototypes coincide at 0, so a query q of class 0 has the gradient (-q, q), and the
    # dictionary (-1 for class 0, 1 for class 1) has (1, -1). Agreements: 2, 6, 8 and -4.
    prototypes, trusted = torch.zeros(1, 2, 1), tensor([[[-1.0], [1]]])
    queries = tensor([[[-1.0], [-3], [4], [-2]]])
    weights, _ = fsr.reweigh(prototypes, queries, trusted, trial_lr=0)
    assert weights[0].tolist() == pytest.approx([2 / 16, 6 / 16, 8 / 16, 0])
    _, gain = fsr.reweigh(prototypes, queries, trusted, trial_lr=0.01)
    assert (gain[0] > 0).tolist() == [True, True, True, False]


def test_fsrs_dictionary_holds_each_classs_highest_gains():
    gains, labels = np.array([0.1, 0.9, 0.5, 0.7, 0.2]), np.array([0, 0, 0, 1, -1])
    assert fsr.best_of_each_class(gains, labels, 2).tolist() == [[1, 2], [3, 3]]


def test_fsr_warms_up_uniformly_and_refills_once_an_epoch():
    method = mode_of({"method.name": "fsr", "train.steps": 20}).build()
    before, outputs = method.ranking.clone(), train(method, 3)
    assert outputs["loss/total"][:2] == pytest.approx(outputs["query/loss"][:2].mean((1, 2)))
    assert outputs["query/kept"].all((1, 2)).tolist() == [True, True, False]
    method.between(100)  # an epoch is 4,320 images / 30 queries = 144 steps
    assert torch.equal(method.ranking, before)
    method.between(150)
    assert torch.equal(method.ranking, method.gains)


def test_the_oracle_drops_exactly_the_wrong_labels():
    mode = mode_of({"method.name": "oracle", "noise.ratio": 0.4})
    series = mode.observe(train(mode.build(), 5), Block(0, 0, 6))
    assert {*series["cleansing/precision"], *series["cleansing/recall"]} == {1}


def test_augment_replaces_primary_images_with_views():
    plain, viewed = (
        mode_of({"method.name": "plain", "method.augment": on}).build() for on in (False, True)
    )
    ((_, originals),), ((_, views),) = (m.tasks(batch_of(m)) for m in (plain, viewed))
    assert views.shape == originals.shape
    assert (views != originals).flatten(2).any(2).all()


@every_learner
@pytest.mark.parametrize(("backbone", "width"), [("resnet12", 80), ("resnet18", 512)])
def test_resnets_train_and_evaluate_without_changing(learner, backbone, width):
    settings = {"method.backbone": backbone, "method.learner": learner, "eval.episodes": 1}
    mode = mode_of(settings | {"method.inner_steps": 1, "method.test_inner_steps": 1})
    method = mode.build()
    before = state_of(method.net)
    assert np.isfinite(train(method, 1)["loss/total"]).all()
    trained = state_of(method.net)
    mode.validate(method.predictor(), carry_on)
    assert method.net.width == width
    assert not same_state(before, trained)
    assert same_state(trained, state_of(method.net))
