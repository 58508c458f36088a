import math

import numpy as np
import pytest
import torch
from regression_builders import CPU
from scipy import stats

from dialtui.data.regression.families import kernel
from dialtui.engine.regression import limit
from dialtui.engine.regression.predictor import Predictor, build_process
from dialtui.engine.regression.process import Gaussians, Points
from dialtui.engine.regression.scoring import Paper, tally
from dialtui.engine.regression.tasks import TaskSet
from dialtui.spec.regression import Model, Tasks
from dialtui.streams import stream

UNTRAINED = Predictor(build_process(Model(name="cnp", width=4)), CPU)


def figures(tasks, count, levels):
    clean, rows = TaskSet.generated(tasks, count, stream(0, "tasks")), np.arange(count)
    taken = {s: clean.noisy("gaussian", s, stream(0, "noise")).take(rows, None) for s in levels}
    paper = Paper(tasks, rows, taken)
    return [paper.figures(UNTRAINED, level, lambda: None) for level in levels]


def test_the_limits_table():
    clean, *noisy = figures(Tasks(), 4000, [0.0, 0.2, 0.3, 0.4, 0.5, 0.6])
    assert clean["oracle_nll"] is None
    # The sampling error of 128,000 targets is 0.002.
    expected = [-0.159, 0.247, 0.532, 0.753, 0.935]
    assert [found["oracle_nll"] for found in noisy] == pytest.approx(expected, abs=0.006)
    for found in noisy:
        coverages = [found[f"oracle_coverage_{percent}"] for percent in (50, 90, 95)]
        assert coverages == pytest.approx([0.5, 0.9, 0.95], abs=0.006)


@pytest.mark.parametrize(
    "change", [{}, {"terms": 4}, {"amplitude": 2}, {"period_spread": 0.5}, {"context": 16}], ids=str
)
def test_a_finer_grid_of_periods_changes_nothing(change, monkeypatch):
    usual = figures(Tasks(**change), 60, [0.2])[0]["oracle_nll"]
    monkeypatch.setattr(limit, "_PERIODS", 404)
    monkeypatch.setattr(limit, "_LEFT_OUT", 0)
    assert usual == pytest.approx(figures(Tasks(**change), 60, [0.2])[0]["oracle_nll"], abs=5e-4)


@pytest.mark.parametrize("family", ["rbf", "matern"])
def test_a_gaussian_process_limit_is_the_joint_density_over_the_contexts(family):
    tasks = Tasks(family=family, context=6, targets=1)
    drawn = TaskSet.generated(tasks, 1, stream(0, "tasks")).noisy(
        "gaussian", 0.3, stream(0, "noise")
    )
    covariance = kernel(tasks, drawn.x[None])[0] + 0.09 * np.eye(7)
    whole, known = (
        stats.multivariate_normal(cov=covariance[:n, :n]).logpdf(drawn.y[:n]) for n in (7, 6)
    )
    assert figures(tasks, 1, [0.3])[0]["oracle_nll"] == pytest.approx(known - whole, abs=1e-5)


def test_figures_of_a_mixture_worked_out_by_hand():
    predicted = Gaussians(torch.tensor([[[0.0] * 3], [[2.0] * 3]]), torch.ones(2, 1, 3))
    y = torch.tensor([[1.0, 3.0, 99.0]])
    targets = Points(y, y, torch.tensor([[True, True, False]]))
    found = tally(predicted, torch.full((2, 1, 1), math.log(0.5)), targets)
    density = stats.norm.pdf
    assert {name: value.item() for name, value in found.items()} == pytest.approx(
        {
            "nll": -math.log(density(1) * (density(3) + density(1)) / 2) / 2,
            "nll_one_sample": -(3 * math.log(density(1)) + math.log(density(3))) / 4,
            "squared_error": 2,
            "coverage_50": 0.5,  # 92% of the mixture lies below 3
            "coverage_90": 1,
            "coverage_95": 1,
        }
    )
