"""Few-shot classification as the loop sees it. The true labels stay in here."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from dialtui.data.images import Rows
from dialtui.data.inputs import Inputs
from dialtui.engine.contract import Block, Columns, Method, Mode, Pulse
from dialtui.engine.fewshot.alignment import Alignment
from dialtui.engine.fewshot.cleansing_statistics import CleansingStatistics
from dialtui.engine.fewshot.episodic import Supplies
from dialtui.engine.fewshot.evaluation import Examiner
from dialtui.engine.fewshot.learner import Predictor
from dialtui.engine.fewshot.pool import Pool
from dialtui.engine.fewshot.suspects import suspects, tally_drops
from dialtui.engine.fewshot.tasks import AuxiliaryTasks, PrimaryTasks, noise_step
from dialtui.engine.hardware import Hardware
from dialtui.engine.interval import interval
from dialtui.engine.targets import load_target
from dialtui.spec.schema import RunSpec
from dialtui.streams import stream


class FewShot(Mode):
    def __init__(self, spec: RunSpec, inputs: Inputs, hardware: Hardware) -> None:
        self.tallies = {}
        self._spec, self._inputs, self._hardware = spec, inputs, hardware
        self._statistics = CleansingStatistics(inputs.noisy_labels > 0)
        primary = PrimaryTasks(spec, Pool(inputs.train.images, hardware), inputs.train.labels_at)
        auxiliary, self._alignment = None, None
        if inputs.auxiliary:
            auxiliary = AuxiliaryTasks(spec, Pool(inputs.auxiliary, hardware))
            self._alignment = Alignment(primary.pool, auxiliary.pool, spec.seed)
        oracle = self._is_wrong if spec.method.declaration.knows_wrong_labels else None
        self._supplies = Supplies(spec, hardware, primary, auxiliary, oracle)
        episodes = spec.val_episodes
        self._validation = Examiner(spec, inputs.val, "val", episodes, hardware)

    def build(self) -> Method:
        # On the CPU, so that a seed gives the same weights on every device.
        torch.manual_seed(stream(self._spec.seed, "weights").integers(2**63))
        method = load_target(self._spec.method.declaration.target)(self._supplies)
        return method.to(self._hardware.device)

    def observe(self, outputs: Columns, block: Block) -> Columns:
        if "query/rows" not in outputs:
            return {}
        tally_drops(outputs, len(self._inputs.train.images), self.tallies)
        return self._statistics.observe(
            outputs, self._is_wrong(outputs["query/rows"], block), self.tallies
        )

    def _is_wrong(self, rows: Rows, block: Block) -> NDArray[np.bool_]:
        return self._inputs.train.is_wrong(rows, noise_step(block))

    def inspect(self, predictor: Predictor) -> dict[str, float]:
        return self._alignment.measure(predictor) if self._alignment else {}

    def snapshot(self) -> dict[str, Any]:
        views = {
            "histogram": self._statistics.histogram(),
            "feature_map": self._alignment and self._alignment.feature_map,
            "suspects": suspects(self.tallies),
        }
        return {name: view for name, view in views.items() if view}

    def pictures(self) -> dict[str, NDArray[np.uint8]]:
        auxiliary = self._supplies.auxiliary
        return {"auxiliary_task": auxiliary.picture()} if auxiliary else {}

    def validate(self, predictor: Predictor, pulse: Pulse) -> tuple[float, dict[str, float]]:
        accuracies = self._validation.accuracies(predictor, pulse)
        figures = {f"accuracy_{shots}shot": float(x.mean()) for shots, x in accuracies.items()}
        return float(np.mean(list(figures.values()))), figures

    def test(self, predictor: Predictor, pulse: Pulse) -> dict[str, Any]:
        spec, inputs = self._spec, self._inputs
        examiner = Examiner(spec, inputs.test, "test", spec.eval.episodes, self._hardware)
        metrics: dict[str, Any] = {}
        for shots, accuracies in examiner.accuracies(predictor, pulse).items():
            metrics[f"accuracy_{shots}shot"] = float(accuracies.mean())
            metrics[f"ci95_{shots}shot"] = interval(accuracies)
        return metrics | {
            "noisy_labels": inputs.noisy_labels,
            "pretrained": spec.method.is_pretrained,
            **self._statistics.totals(self.tallies),
        }
