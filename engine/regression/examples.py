"""A task with the model's prediction along it, for the eye."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from dialtui.data.regression.families import draw_functions
from dialtui.data.regression.noise import unit_noise
from dialtui.data.regression.test_sets import WATCHED_LEVEL, Trial
from dialtui.engine.regression.predictor import Predictor
from dialtui.engine.regression.process import Points
from dialtui.engine.regression.tasks import TaskSet

_GRID = 120


class Example:
    def __init__(self, trial: Trial, series: TaskSet | None, random: np.random.Generator) -> None:
        """A generated task with noise, or else the first of the series as it is."""
        tasks, self._name = trial.tasks, trial.name
        if series is not None:
            taken = series.take(np.zeros(1, int), random)
            x, y, present = (taken[name][0] for name in Points._fields)
            known = present & (np.arange(len(x)) < tasks.context)
            self._x = np.linspace(x[present].min(), x[present].max(), _GRID, dtype=np.float32)
            self._context, self._noise, self._truth = (x[known], y[known]), 0.0, None
            return
        self._x, self._noise = np.linspace(-1, 1, _GRID, dtype=np.float32), WATCHED_LEVEL
        x = random.uniform(-1, 1, tasks.context).astype(np.float32)
        values = draw_functions(tasks, np.concatenate([x, self._x])[None], random)[0]
        noise = self._noise * unit_noise(tasks.test_noise_kind, x.shape, random)
        self._context, self._truth = (x, values[: len(x)] + noise), values[len(x) :]

    def predicted(self, predictor: Predictor) -> dict[str, Any]:
        def on_device(values: Any) -> Tensor:
            return torch.from_numpy(values)[None].to(predictor.hardware.device)

        x, y = map(on_device, self._context)
        context = Points(x, y, torch.ones_like(x, dtype=torch.bool))
        mean, std = predictor(context, on_device(self._x)).moments()
        lines: dict[str, Any] = {
            "context_x": x[0],
            "context_y": y[0],
            "x": self._x,
            "mean": mean[0],
            "std": std[0],
        }
        if self._truth is not None:
            lines["truth"] = self._truth
        rounded = {name: [round(v, 4) for v in line.tolist()] for name, line in lines.items()}
        return {"set": self._name, "noise": self._noise, **rounded}
