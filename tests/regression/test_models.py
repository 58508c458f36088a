"""What holds for every Neural Process."""

import numpy as np
import pytest
import torch
from engine_builders import carry_on, train
from regression_builders import CPU, every_model, regression_of

from dialtui.engine.muon import orthogonalised
from dialtui.engine.regression.predictor import Predictor, build_process
from dialtui.engine.regression.process import Points
from dialtui.spec.regression import Model


def predictor_and_task(name):
    torch.manual_seed(0)
    x, y, asked = torch.rand(3, 2, 12) * 2 - 1
    predictor = Predictor(build_process(Model(name=name, width=16, rounds=1)), CPU)
    return predictor, Points(x, y, torch.ones_like(x, dtype=torch.bool)), asked


def same(first, second):
    return torch.allclose(torch.stack(first), torch.stack(second), atol=1e-5)


def test_the_posters_model_has_the_posters_size():
    assert sum(p.numel() for p in build_process(Model()).parameters()) == pytest.approx(
        106_000, 0.01
    )


@every_model
def test_the_order_of_the_context_does_not_matter_but_its_values_do(name):
    predictor, context, x = predictor_and_task(name)
    order = torch.randperm(12)
    assert same(predictor(context, x), predictor(Points(*(p[:, order] for p in context)), x))
    assert not same(predictor(context, x), predictor(context._replace(y=context.y[:, order]), x))


@every_model
def test_a_target_is_predicted_as_if_it_were_the_only_one(name):
    predictor, context, x = predictor_and_task(name)
    assert same([part[..., :1] for part in predictor(context, x)], predictor(context, x[:, :1]))


@every_model
def test_padding_is_not_read(name):
    predictor, context, x = predictor_and_task(name)
    padded = context._replace(present=(torch.arange(12) < 5).expand(2, -1))
    assert same(predictor(padded, x), predictor(Points(*(p[:, :5] for p in context)), x))


@every_model
def test_scoring_predicts_the_same_whatever_the_targets_values(name):
    mode, seen = regression_of({"model.name": name}), []
    predictor = mode.build().predictor()
    predictor.process.register_forward_hook(lambda _, inputs, output: seen.append(output))
    before = mode._alike.nll(predictor, 0.0, carry_on)
    mode._alike._batches[0.0]["y"][:, 64:] += 5
    assert mode._alike.nll(predictor, 0.0, carry_on) > before
    assert len(seen) == 2 and torch.equal(torch.stack(seen[0]), torch.stack(seen[1]))


@every_model
def test_training_comes_near_the_data_and_stays_above_the_limit(name):
    settings = {"model.name": name, "model.optimiser": "muon", "model.width": 24, "train.lr": 0.01}
    settings |= {
        "tasks.noisy_share": 1,
        "tasks.count": 4000,
        "tasks.batch": 16,
        "tasks.context": 32,
    }
    settings |= {"train.steps": 150, "train.decay": "cosine", "eval.episodes": 50}
    settings |= {"tasks.period": 3}
    mode = regression_of(settings)
    method = mode.build()
    train(method, 150)
    found = mode.validate(method.predictor(), carry_on)[1]
    # Ignoring the context gives an RMSE of about 0.85.
    assert found["rmse_in_noisy"] < 0.55 and found["nll_in_noisy"] > found["limit_in_noisy"]


@pytest.mark.parametrize("shape", [(3, 16, 40), (3, 40, 16)])
def test_orthogonalising_keeps_the_directions_and_evens_the_sizes(shape):
    matrices = torch.from_numpy(np.random.default_rng(0).normal(size=shape))
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    sizes = left.mT @ orthogonalised(matrices) @ right.mT
    assert torch.allclose(sizes, torch.diag_embed(sizes.diagonal(0, 1, 2)), atol=1e-8)
    assert ((sizes.diagonal(0, 1, 2) - 1).abs() < 0.35).all()
