"""The numbers that a finished run is judged by."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from dialtui.data.regression.test_sets import POSTER, trials
from dialtui.runs.scores import Metrics, find_test
from dialtui.spec.schema import RunSpec

COVERAGES = ("coverage_50", "coverage_90", "coverage_95")
QUANTITIES = {"nll": "NLL", "nll_one_sample": "one-sample NLL", "rmse": "RMSE"} | dict.fromkeys(
    COVERAGES, "coverage"
)


class Measure(ABC):
    PLUS_MINUS: ClassVar[str]
    UNIT: ClassVar[str]

    @abstractmethod
    def value(self, metrics: Metrics) -> float | None: ...

    @abstractmethod
    def interval(self, metrics: Metrics) -> float | None:
        """Half the width of one run's 95% interval, over its episodes or tasks."""

    @abstractmethod
    def validation(self, metrics: Metrics) -> float | None: ...

    @abstractmethod
    def published(self, figures: dict[int | float, float]) -> float | None: ...

    @abstractmethod
    def text(self, value: float, sign: str = "") -> str: ...

    @property
    @abstractmethod
    def name(self) -> str:
        """Which of its kind it is: '1-shot'."""

    @property
    @abstractmethod
    def title(self) -> str:
        """Its kind: 'test accuracy'."""

    @property
    @abstractmethod
    def fields(self) -> dict[str, Any]:
        """What names it in CSV and JSON."""


@dataclass(frozen=True, order=True)
class Accuracy(Measure):
    PLUS_MINUS, UNIT = " ± ", "%"

    shots: int

    def value(self, metrics: Metrics) -> float | None:
        return metrics.get(f"accuracy_{self.shots}shot")

    def interval(self, metrics: Metrics) -> float | None:
        return metrics.get(f"ci95_{self.shots}shot")

    def validation(self, metrics: Metrics) -> float | None:
        return metrics.get(f"val_accuracy_{self.shots}shot")

    def published(self, figures: dict[int | float, float]) -> float | None:
        return figures.get(self.shots)

    def text(self, value: float, sign: str = "") -> str:
        return f"{value:{sign}.2f}"

    @property
    def name(self) -> str:
        return f"{self.shots}-shot"

    @property
    def title(self) -> str:
        return "test accuracy"

    @property
    def fields(self) -> dict[str, Any]:
        return {"shots": self.shots}


@dataclass(frozen=True)
class Fit(Measure):
    """How well a regression model predicts one set of tasks at one level of noise."""

    PLUS_MINUS, UNIT = "±", ""  # tight, since a table has many of these side by side

    quantity: str
    set: str
    noise: float

    def value(self, metrics: Metrics) -> float | None:
        return self._read(metrics, self.quantity)

    def interval(self, metrics: Metrics) -> float | None:
        return self._read(metrics, "ci95") if self.quantity == "nll" else None

    def limit(self, metrics: Metrics) -> float | None:
        return self._read(metrics, f"oracle_{self.quantity.removesuffix('_one_sample')}")

    def gap(self, metrics: Metrics) -> float | None:
        value, limit = self.value(metrics), self.limit(metrics)
        return None if value is None or limit is None else value - limit

    def gap_interval(self, metrics: Metrics) -> float | None:
        return self._read(metrics, "gap_ci95") if self.quantity == "nll" else None

    def validation(self, metrics: Metrics) -> float | None:
        return metrics.get("val_nll")

    def published(self, figures: dict[int | float, float]) -> float | None:
        is_the_posters = (self.quantity, self.set) == ("nll_one_sample", POSTER)
        return figures.get(self.noise) if is_the_posters else None

    def text(self, value: float, sign: str = "") -> str:
        if self.quantity in COVERAGES:
            return f"{100 * value:{sign}.0f}"
        # Far from its training tasks, an overconfident model's NLL has no bound.
        form = ".3f" if abs(value) < 10 else ".2f" if abs(value) < 1000 else ".3g"
        return f"{value:{sign}{form}}"

    @property
    def name(self) -> str:
        return f"{self.set} s={self.noise:g}"

    @property
    def title(self) -> str:
        return QUANTITIES[self.quantity]

    @property
    def fields(self) -> dict[str, Any]:
        return {"set": self.set, "noise": self.noise, "measure": self.quantity}

    def _read(self, metrics: Metrics, key: str) -> float | None:
        return (find_test(metrics, self.set, self.noise) or {}).get(key)


def measures_of(spec: RunSpec) -> list[Measure]:
    if spec.mode == "fewshot":
        return [Accuracy(shots) for shots in spec.eval.shots]
    return [
        Fit(quantity, trial.name, level)
        for trial in trials(spec.tasks)
        for level in trial.levels
        for quantity in QUANTITIES
    ]
