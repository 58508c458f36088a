"""A finished run's headline figures, whatever its mode."""

from statistics import fmean
from typing import Any, NamedTuple

from dialtui.data.regression.test_sets import IN_TASK, WATCHED_LEVEL
from dialtui.spec.schema import RunSpec

Metrics = dict[str, Any]


class Score(NamedTuple):
    name: str  # "1-shot", "s=0.2"
    value: float  # accuracy in percent, or NLL
    interval: float | None  # half the width of its 95% interval, over episodes or tasks
    limit: float | None = None


def find_test(metrics: Metrics, name: str, noise: float) -> Metrics | None:
    tests = metrics.get("tests", [])
    return next((test for test in tests if (test["set"], test["noise"]) == (name, noise)), None)


def headline(spec: RunSpec, metrics: Metrics) -> list[Score]:
    if spec.mode == "regression":
        tests = filter(None, (find_test(metrics, IN_TASK, s) for s in (0, WATCHED_LEVEL)))
        return [Score(f"s={t['noise']:g}", t["nll"], t["ci95"], t["oracle_nll"]) for t in tests]
    return [
        Score(f"{n}-shot", metrics[f"accuracy_{n}shot"], metrics.get(f"ci95_{n}shot"))
        for n in spec.eval.shots
    ]


def validation(spec: RunSpec, metrics: Metrics) -> float:
    """Mean accuracy, or NLL on tasks like those of training."""
    if spec.mode == "regression":
        return metrics["val_nll"]
    return fmean(metrics[f"val_accuracy_{shots}shot"] for shots in spec.eval.shots)


def merit(spec: RunSpec, metrics: Metrics) -> float:
    """The validation figure, turned so that higher is better."""
    return validation(spec, metrics) * (-1 if spec.mode == "regression" else 1)


def summary(spec: RunSpec, metrics: Metrics) -> str:
    scores = headline(spec, metrics)
    if spec.mode == "regression":
        return "NLL " + ", ".join(
            f"{value:.3f} at {name}" + ("" if limit is None else f" (limit {limit:.3f})")
            for name, value, _, limit in scores
        )
    text = ", ".join(f"{score.value:.2f}% at {score.name}" for score in scores)
    return text + (" (saw test images)" if metrics["saw_test_images"] else "")
