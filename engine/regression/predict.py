"""Predictions of a finished run: python -m dialtui.engine.regression.predict RUN QUESTIONS."""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from dialtui.engine.checkpoint import load_tested
from dialtui.engine.hardware import Hardware
from dialtui.engine.regression.predictor import Predictor, build_process
from dialtui.engine.regression.process import Points
from dialtui.errors import InputError
from dialtui.processes import usable_cores
from dialtui.runs.folder import Run

_QUERIES_AT_ONCE = 4096


class Regressor:
    """A run's tested weights, in the units of the series that it was trained on."""

    def __init__(self, run: Run) -> None:
        process, scale = build_process(run.request().spec.model), torch.empty(0).double()
        load_tested(run, process.state_dict(prefix="net.", keep_vars=True) | {"scale": scale})
        self._mean, self._deviation, *self.bounds = scale.numpy()
        self._predictor = Predictor(
            process, Hardware(torch.device("cpu"), "float32", usable_cores())
        )

    def __call__(self, support: NDArray[Any], x: NDArray[Any]) -> NDArray[np.float64]:
        """Points [n, (x, y)] and places [m] give [m, (mean, std)]."""
        known = torch.from_numpy((support - self._mean) / self._deviation).float()[None]
        context = Points(
            known[..., 0], known[..., 1], torch.ones(known.shape[:2], dtype=torch.bool)
        )
        asked = torch.from_numpy((x - self._mean[0]) / self._deviation[0]).float()[None]
        parts = [
            self._predictor(context, part).moments() for part in asked.split(_QUERIES_AT_ONCE, 1)
        ]
        standard = torch.cat([torch.cat(part) for part in parts], 1).T.double().numpy()
        return standard * self._deviation[1] + [self._mean[1], 0]


if __name__ == "__main__":
    try:
        regressor = Regressor(Run(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))
    questions = json.loads(Path(sys.argv[2]).read_bytes())
    answers = [regressor(np.array(support), np.array(x)).tolist() for support, x in questions]
    print(json.dumps({"answers": answers, "bounds": np.array(regressor.bounds).tolist()}))
