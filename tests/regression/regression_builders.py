"""Small regression runs, in the test's own process."""

import numpy as np
import pytest
import torch

from dialtui.data.library import Library
from dialtui.engine.hardware import Hardware
from dialtui.engine.regression.mode import Regression
from dialtui.spec.settings import resolve

CPU = Hardware(torch.device("cpu"), "float32", 1)
CPU.activate()
SMALL = {
    "mode": "regression",
    "tasks.count": 200,
    "tasks.batch": 10,
    "model.width": 16,
    "train.steps": 60,
    "eval.episodes": 8,
}
MODELS = ["np", "cnp", "anp", "tnp"]
every_model = pytest.mark.parametrize("name", MODELS)


def regression_of(settings=None, hardware=CPU):
    return Regression(Library().regression_inputs(resolve(SMALL | (settings or {}))), hardware)


def write_series(path, tasks=40, seed=0):
    """Lines around y = 500, for x from 1990 to 2020, of unequal lengths."""
    random, lines = np.random.default_rng(seed), ["task,x,y"]
    for task in range(tasks):
        level, slope = random.normal(500, 50), random.normal(0, 2)
        for x in random.uniform(1990, 2020, random.integers(5, 120)).round(3):
            lines.append(f"station {task},{x},{level + slope * (x - 2005) + random.normal():.3f}")
    path.write_text("\n".join(lines) + "\n")
    return path
