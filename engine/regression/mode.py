"""Regression as the loop sees it. Which tasks are noisy is known only in here."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from dialtui.data.regression.inputs import RegressionInputs
from dialtui.data.regression.noise import noise_levels
from dialtui.data.regression.test_sets import IN_TASK, WATCHED_LEVEL, Trial, trials
from dialtui.engine.contract import Block, Columns, Method, Mode, Pulse
from dialtui.engine.hardware import Hardware
from dialtui.engine.regression.examples import Example
from dialtui.engine.regression.predictor import Predictor
from dialtui.engine.regression.scoring import Paper
from dialtui.engine.regression.self_paced import SelfPaced
from dialtui.engine.regression.tasks import TaskSet
from dialtui.spec.regression import Tasks
from dialtui.streams import stream

_WATCHED = {"clean": 0.0, "noisy": WATCHED_LEVEL}
_OUT_OF_TASK_SHARE = 4  # each such test has this many times fewer tasks


class Regression(Mode):
    def __init__(self, inputs: RegressionInputs, hardware: Hardware) -> None:
        self.tallies = {}
        self._inputs, self._spec, self._hardware = inputs, inputs.spec, hardware
        spec, tasks = self._spec, self._spec.tasks
        self._train, levels = self._as_trained("train", tasks.count)
        self._is_noisy = levels > 0

        count = spec.val_episodes
        self._alike = self._paper("val", tasks, {0.0: self._as_trained("val", count)[0]}, count)
        watched = dict(zip(("in", "out"), trials(tasks), strict=False))
        self._watched = {
            name: self._noised("val", trial._replace(levels=tuple(_WATCHED.values())), count)
            for name, trial in watched.items()
        }
        series = self._task_set("val", tasks, count) if tasks.file else None
        random = stream(spec.seed, "examples")
        self._examples = [Example(trial, series, random) for trial in watched.values()]
        self._predicted: list[dict[str, Any]] = []

    def build(self) -> Method:
        torch.manual_seed(stream(self._spec.seed, "weights").integers(2**63))
        return SelfPaced(self._inputs, self._train, self._hardware).to(self._hardware.device)

    def observe(self, outputs: Columns, block: Block) -> Columns:
        if not self._is_noisy.any():
            return {}
        noisy = self._is_noisy[outputs["task/rows"]].mean(1)
        return {"pacing/noisy": noisy, "pacing/chance": np.full_like(noisy, self._is_noisy.mean())}

    def inspect(self, predictor: Predictor) -> dict[str, float]:
        self._predicted = [example.predicted(predictor) for example in self._examples]
        return {}

    def snapshot(self) -> dict[str, Any]:
        return {"tasks": self._predicted}

    def pictures(self) -> dict[str, NDArray[np.uint8]]:
        return {}

    def validate(self, predictor: Predictor, pulse: Pulse) -> tuple[float, dict[str, float]]:
        """The score is on tasks as noisy as those of training, all that a user would have."""
        figures = {"nll": self._alike.nll(predictor, 0.0, pulse)}
        for where, paper in self._watched.items():
            for how, level in _WATCHED.items():
                found = paper.figures(predictor, level, pulse)
                named = {"nll": found["nll"], "rmse": found["rmse"], "limit": found["oracle_nll"]}
                figures |= {f"{k}_{where}_{how}": x for k, x in named.items() if x is not None}
        return -figures["nll"], figures

    def test(self, predictor: Predictor, pulse: Pulse) -> dict[str, Any]:
        tests = []
        for trial in trials(self._spec.tasks):
            count = -(
                -self._spec.eval.episodes // (1 if trial.name == IN_TASK else _OUT_OF_TASK_SHARE)
            )
            paper = self._noised("test", trial, count)
            tests += [
                {"set": trial.name, "noise": level, **paper.figures(predictor, level, pulse)}
                for level in trial.levels
            ]
        return {
            "tests": tests,
            "noisy_tasks": int(self._is_noisy.sum()),
            "parameters": sum(weight.numel() for weight in predictor.process.parameters()),
        }

    def _task_set(self, split: str, tasks: Tasks, count: int) -> TaskSet:
        if tasks.file:
            return TaskSet.of_series(tasks, self._inputs.splits[split], self._inputs.scale)
        return TaskSet.generated(tasks, count, stream(self._spec.seed, f"{split} tasks"))

    def _as_trained(self, split: str, count: int) -> tuple[TaskSet, NDArray[np.float32]]:
        tasks, seed = self._spec.tasks, self._spec.seed
        clean = self._task_set(split, tasks, count)
        levels = noise_levels(tasks, len(clean), seed, split)
        return clean.noisy(tasks.noise_kind, levels, stream(seed, f"{split} noise")), levels

    def _noised(self, split: str, trial: Trial, count: int) -> Paper:
        clean, kind = self._task_set(split, trial.tasks, count), trial.tasks.test_noise_kind
        sets = {
            s: clean.noisy(kind, s, stream(self._spec.seed, f"{split} noise")) for s in trial.levels
        }
        return self._paper(split, trial.tasks, sets, count)

    def _paper(self, split: str, tasks: Tasks, sets: dict[float, TaskSet], count: int) -> Paper:
        seed, rows = self._spec.seed, np.arange(count)
        if tasks.file:  # whose tasks are in order of name, and may be more than are asked, or fewer
            rows = np.resize(stream(seed, f"{split} rows").permutation(len(sets[0.0])), count)
        taken = {s: noisy.take(rows, stream(seed, f"{split} points")) for s, noisy in sets.items()}
        return Paper(tasks, rows, taken)
