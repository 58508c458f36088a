"""The DIAL paper's equations, against numbers worked out on paper."""

import math

import numpy as np
import pytest
import torch
from engine_builders import mode_of, train
from torch import tensor

from dialtui.engine.adam import Adam
from dialtui.engine.contract import Block
from dialtui.engine.fewshot.alignment import exact_w1
from dialtui.engine.fewshot.cleansing import cleansed_loss, smallest
from dialtui.engine.fewshot.cleansing_statistics import CleansingStatistics
from dialtui.engine.fewshot.critic import Critic
from dialtui.engine.fewshot.methods.dial import objective
from dialtui.engine.interval import interval


def share(gamma):
    return tensor(gamma, dtype=torch.float64)


def test_eq3_drops_each_tasks_highest_losses_and_divides_by_all_queries():
    losses = tensor([[4.0, 1.0, 3.0, 2.0], [10.0, 40.0, 20.0, 30.0]])
    kept = smallest(losses, share(0.5))
    assert kept.tolist() == [[False, True, False, True], [True, False, True, False]]
    assert cleansed_loss(losses, kept) == ((1 + 2) / 4 + (10 + 20) / 4) / 2


@pytest.mark.parametrize(
    ("gamma", "queries", "dropped"), [(0, 15, 0), (0.5, 15, 7), (0.29, 100, 29), (0.99, 15, 14)]
)
def test_gamma_drops_the_floor_of_its_share_even_among_ties(gamma, queries, dropped):
    assert (~smallest(torch.ones(1, queries), share(gamma))).sum() == dropped


def test_eq3_with_an_absolute_threshold():
    method = mode_of({"method.name": "spl", "method.threshold": 2}).build()
    assert method.keep(tensor([[1.9, 2.0, 0.1]]), {}).tolist() == [[True, False, True]]


def test_gamma_ramps_over_its_share_of_training():
    settings = {"method.gamma_start": 0.1, "method.gamma": 0.5, "method.gamma_ramp": 0.2}
    gamma = mode_of(settings).build().draw(Block(0, 0, 100))["gamma"]
    assert gamma[[0, 10, 20, 49]] == pytest.approx([0.1, 0.3, 0.5, 0.5])


def test_eq5():
    assert objective(tensor(2.0), tensor(4.0), tensor(10.0), 0.75, 0.2) == 1.5 + 1 + 2


def test_a_dial_step_minimises_eq5_of_the_terms_that_it_reports():
    outputs = train(mode_of({"method.alpha1": 0.7, "method.alpha2": 0.4}).build(), 3)
    primary = (outputs["query/loss"] * outputs["query/kept"]).mean((1, 2))
    expected = 0.7 * primary + 0.3 * outputs["loss/auxiliary"] + 0.4 * outputs["critic/estimate"]
    assert outputs["loss/total"] == pytest.approx(expected, rel=1e-5)


def test_eq8():
    critic = Critic(2, lr=1e-3, penalty=10)
    with torch.no_grad():  # g(x) = 2 relu(3 x1 + 4 x2)
        for parameter in critic.parameters():
            parameter.zero_()
        critic.hidden.weight[0] = tensor([3.0, 4.0])
        critic.output.weight[0, 0] = 2
    primary, auxiliary = tensor([[1.0, 0], [0, 1], [-1, 0]]), tensor([[1.0, 1]])
    assert critic.estimate(primary, auxiliary).item() == pytest.approx((6 + 8 + 0) / 3 - 14)
    assert critic.slope(primary).tolist() == [10, 10, 0]


def test_the_critics_slope_is_its_gradients_norm():
    torch.manual_seed(0)
    critic, points = Critic(7, lr=1e-3, penalty=10), torch.randn(20, 7, requires_grad=True)
    (gradient,) = torch.autograd.grad(critic(points).sum(), points)
    torch.testing.assert_close(critic.slope(points), gradient.norm(dim=1))


@pytest.mark.parametrize(("gap", "seed"), [(1.0, 0), (-1.0, 1), (0.5, 2)])
def test_the_critic_finds_the_distance_between_two_gaussians(gap, seed):
    torch.manual_seed(seed)
    primary, auxiliary = torch.randn(3000, 1), torch.randn(2000, 1)
    primary, auxiliary = primary - primary.mean() + gap, auxiliary - auxiliary.mean()
    critic = Critic(1, lr=1e-3, penalty=10)
    slope = critic.update(primary, auxiliary, torch.rand(300, 2, 3000))
    assert critic.estimate(primary, auxiliary).item() == pytest.approx(abs(gap), rel=0.1)
    assert slope.item() == pytest.approx(1, abs=0.15)


def test_exact_w1_is_the_cheapest_matching_by_unsquared_distance():
    first, second = tensor([[0.0, 0], [10, 0]]), tensor([[10.0, 1], [3, 4]])
    assert exact_w1(first, second) == pytest.approx((5 + 1) / 2)


def test_cleansing_precision_and_recall():
    outputs = {
        "query/loss": np.array([[[0.1, 0.2, 3, 4, 5]]]),
        "query/kept": np.array([[[True, True, False, False, False]]]),
    }
    statistics = CleansingStatistics(noise_is_known=True)
    series = statistics.observe(outputs, np.array([[[True, False, False, False, True]]]), {})
    assert {name: column[0] for name, column in series.items()} == {
        "cleansing/dropped": 3 / 5,
        "cleansing/precision": 1 / 3,
        "cleansing/recall": 1 / 2,
        "cleansing/chance": 2 / 5,
    }
    assert statistics.histogram()["cut"] == 3
    unknown = CleansingStatistics(noise_is_known=False)
    assert list(unknown.observe(outputs, np.zeros((1, 1, 5), bool), {})) == ["cleansing/dropped"]


def test_the_interval_of_a_mean():
    assert interval(np.array([40.0, 50, 60])) == pytest.approx(1.96 * 10 / math.sqrt(3))


def test_adam_equals_torchs_on_channels_last_weights():
    torch.manual_seed(0)
    start = torch.randn(4, 3, 3, 3).contiguous(memory_format=torch.channels_last)
    ours, theirs = start.clone().requires_grad_(), start.clone().requires_grad_()
    optimiser, reference = (
        Adam([ours], weight_decay=0.1),
        torch.optim.Adam([theirs], 0.01, weight_decay=0.1),
    )
    for _ in range(3):
        direction = torch.randn(4, 27)
        optimiser.descend((ours.flatten(1) * direction).sum(), tensor(0.01))
        reference.zero_grad()
        (theirs.flatten(1) * direction).sum().backward()
        reference.step()
    torch.testing.assert_close(ours, theirs)
