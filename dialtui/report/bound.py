"""The terms of the DIAL paper's Theorems 1 and 2 (Eq. 12, 13, 20 and 21) that a run can give."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from dialtui.errors import InputError
from dialtui.processes import ask_module
from dialtui.runs.folder import Request, Run

DELTA = 0.05

UNMEASURABLE = {
    "λ_pri": "the least joint error of any hypothesis on both distributions",
    "Ψ(β, m)": "both theorems' moment-generating term within a task",
    "Ψ(λ, 2n)": "Theorem 2's moment-generating term, an expectation over the true tasks",
    "Δ_λ": "Theorem 2's gap between the tasks of training and of testing",
    "K, R, ς′": "the constants in c1 and c2, which the paper does not give; taken as 1 above",
    "E over Q": "the risks are those of the trained weights, not means over a posterior round them",
}
WARNING = (
    "These terms are no guarantee, alone or summed: those that cannot be measured may be of any "
    "size, and the theorems assume independent tasks, while these share their images."
)


class Term(NamedTuple):
    name: str
    value: float
    meaning: str


@dataclass(frozen=True)
class Sizes:
    tasks: int  # n, which is also λ
    primary_images: int
    auxiliary_images: int


def measured_terms(run: Run, sigma: float) -> list[Term]:
    request, metrics = run.request(), run.final_metrics()
    if not request.spec.method.declaration.is_episodic:
        raise InputError(f"The bounds are for training on episodes, which run {run.id} did not.")
    steps = request.spec.train.first_step + metrics["best_step"]
    if not steps:
        raise InputError(f"Run {run.id} took no step, so no bound applies; give a trained run.")
    measured = ask_module("dialtui.engine.fewshot.bound", run.id)
    tasks = steps * request.spec.episode.tasks
    sizes = Sizes(tasks, request.training_images, measured["auxiliary_images"])
    return terms(request, measured, sizes, sigma, metrics.get("cleansing_dropped", 0))


def terms(
    request: Request, measured: dict[str, Any], sizes: Sizes, sigma: float, dropped: float
) -> list[Term]:
    spec, n = request.spec, sizes.tasks
    alpha1 = spec.method.alpha1 if spec.has_effect("method.alpha1") else 1
    found = []
    for kind, risk in measured["risks"].items():
        found.append(Term(f"risk, {kind}", risk["all"], "share of training queries misclassified"))
        if risk["dropped"]:
            found.append(
                Term(f"risk, {kind}, cleansed", risk["kept"], "among those kept (Theorem 2)")
            )
    found.append(Term("lost to cleansing", dropped, "share of primary queries, over the run"))
    if "w1/exact" in measured:
        found += [
            Term("W1", measured["w1/exact"], "exact, between samples of both kinds of feature"),
            Term("W1's floor", measured["w1/floor"], "the same between two primary samples"),
        ]
    divergence = measured["squared_shift"] / (2 * sigma**2)
    images = f"{sizes.primary_images:,} primary and {sizes.auxiliary_images:,} auxiliary images"
    found.append(Term("c1", c1(alpha1, sizes), f"Eq. 20, with α1 = {alpha1:g}, {images}"))
    if sizes.auxiliary_images:
        found.append(Term("c2", c2(sizes), "Eq. 21"))
    gaussians = f"of N(trained, σ²) from the prior N(initial, σ²), with σ = {sigma:g}"
    return [
        *found,
        Term("KL", divergence, f"{gaussians} on {measured['weights']:,} weights"),
        Term("KL / λ", divergence / n, f"with λ = n = {n:,} primary tasks"),
        Term(
            "confidence", confidence(n), f"Theorem 1's (log 2/δ + log λ²/4n) / λ, with δ = {DELTA}"
        ),
    ]


def c1(alpha1: float, sizes: Sizes) -> float:
    """Eq. 20, in which β_j n is the size of source j."""
    sources = [(alpha1, sizes.primary_images), (1 - alpha1, sizes.auxiliary_images)]
    squares = sum(alpha**2 / size for alpha, size in sources if size)
    shares = sum(alpha / size for alpha, size in sources if size)
    return 2 * math.sqrt(2 * squares * math.log(2 / DELTA)) + 2 * math.sqrt(shares)


def c2(sizes: Sizes) -> float:
    spread = sizes.primary_images**-0.5 + sizes.auxiliary_images**-0.5
    return math.sqrt(2 * math.log(1 / DELTA)) * spread


def confidence(tasks: int) -> float:
    return (math.log(2 / DELTA) + math.log(tasks / 4)) / tasks
