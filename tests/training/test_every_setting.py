"""No setting does nothing: each changes the figures of some short run that says it reads it."""

import functools
import json
from typing import get_args

import pytest
from builders import experiment
from engine_builders import carry_on, mode_of, train

from dialtui.spec.methods import METHODS
from dialtui.spec.settings import FIELDS, flatten

# These choose the data, or are read by the loop or the worker, and have tests of their own.
ELSEWHERE = (
    *("mode", "data.", "noise", "tasks.file", "method.plugins", "method.frozen"),
    *("train.parent", "train.first_step", "train.precision", "train.tested", "eval.validations"),
)
SMALL = {"data.image_size": 16, "train.steps": 3, "eval.episodes": 4, "eval.shots": 3}
SMALL |= {"method.inner_steps": 2, "method.test_inner_steps": 2, "method.batch": 16}
REGRESSION = {"mode": "regression", "eval.episodes": 4, "tasks.noisy_share": 0.5}
REGRESSION |= {"tasks.count": 8, "tasks.batch": 4, "tasks.context": 6, "tasks.targets": 4}
REGRESSION |= {"train.steps": 6, "curriculum.order": "easy-first", "curriculum.epochs": 4}
RUNS = [
    *(SMALL | {"method.name": name} for name in METHODS),
    SMALL | {"method.name": "plain", "method.learner": "fomaml"},
    *(REGRESSION | change for change in ({}, {"model.name": "cnp"}, {"tasks.family": "rbf"})),
]
# A setting that matters only beside another.
BESIDE = {
    "method.gamma_start": {"method.gamma_ramp": 0.5},
    "method.critic_penalty": {"method.critic_lr": 0.1},  # so that the slope soon passes 1
    "eval.support_noise_kind": {"eval.support_noise": 0.7},
}
OTHER_VALUES = {
    "eval.shots": 2,
    "eval.val_episodes": 2,
    "eval.support_noise": 0.5,
    "method.warm_up": 0.9,
    "method.threshold": 1,
    "train.lr_ramp": 0.9,
    "views.flip": True,
    "views.rotation": 30,
    "tasks.least_noise": 0,
    "tasks.fewest_context": 1,
    "model.width": 12,
    "model.clip": 1e-9,
    "curriculum.start": 0.6,
}


@functools.cache
def figures(settings):
    mode = mode_of(json.loads(settings))
    method = mode.build()
    losses = train(method, method.spec.train.steps)["loss/total"].tolist()
    method.settle()
    return losses, mode.validate(method.predictor(), carry_on)


def other_than(value, key):
    if key in OTHER_VALUES:
        return OTHER_VALUES[key]
    if isinstance(value, str):
        return next(choice for choice in get_args(FIELDS[key].annotation) if choice != value)
    if isinstance(value, bool):
        return not value
    return value + 1 if FIELDS[key].annotation is int else value / 2 or 0.3


@pytest.mark.parametrize("key", [key for key in FIELDS if not key.startswith(ELSEWHERE)])
def test_a_setting_changes_the_result(key):
    specs = ((run, experiment(run).cells()[0].spec) for run in RUNS)
    run, spec = next((run, spec) for run, spec in specs if spec.has_effect(key))
    run = run | BESIDE.get(key, {})
    changed = run | {key: other_than(flatten(spec.model_dump())[key], key)}
    assert figures(json.dumps(changed)) != figures(json.dumps(run))
