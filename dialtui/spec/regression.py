"""The settings that only regression has: its tasks, its model and its curriculum."""

from typing import Literal, Self

from pydantic import Field, model_validator

from dialtui.errors import InputError
from dialtui.spec.section import Section

MOST_STORED_POINTS = 500_000_000
MOST_CUBED = 10**13  # tasks times points cubed, which is the cost of factorising their kernels
MOST_TESTED_POINTS = 20_000_000
MOST_WEIGHTS = 200_000_000
MOST_POINTS_A_STEP = 1_000_000

NoiseKind = Literal["gaussian", "student-t", "outliers"]
_FOURIER = {"terms", "amplitude", "period", "period_spread"}
_NOISE = {"noise", "least_noise", "noise_kind"}


class Tasks(Section):
    family: Literal["fourier", "rbf", "matern"] = "fourier"
    """The functions: Fourier series, or a Gaussian process with an RBF or Matérn 5/2 kernel."""
    file: str | None = None
    """Your own series instead: a CSV with the columns task, x and y."""
    noisy_share: float = Field(0, ge=0, le=1)
    """The share of training tasks that gets noise, on all of their points."""
    noise: float = Field(0.2, ge=0, le=100)
    """s, the standard deviation of that noise."""
    least_noise: float | None = Field(None, ge=0, le=100)
    """Draw each noisy task's s uniformly, between this and tasks.noise. Unset: s is fixed."""
    noise_kind: NoiseKind = "gaussian"
    """Student's t has 3 degrees of freedom. Outliers hit a tenth of the points alone."""
    test_noise_kind: NoiseKind = "gaussian"
    """The noise of the tests. Only Gaussian noise has a known limit."""
    count: int = Field(128_000, ge=1, le=5_000_000)
    """Training tasks. They are drawn once, with their noise."""
    batch: int = Field(128, ge=1, le=100_000)
    """Tasks in a step."""
    context: int = Field(64, ge=1, le=1000)
    """Points that the model is shown. A short series of your own gives fewer."""
    fewest_context: int | None = Field(None, ge=1, le=1000)
    """Train with any number of context points from this up. Unset: fixed, or from 1 for a file."""
    targets: int = Field(32, ge=1, le=1000)
    """Points that it predicts."""
    terms: int = Field(2, ge=2, le=10)
    """n, the terms of a Fourier series, with its constant."""
    amplitude: float = Field(0.5, ge=0, le=10)
    """A. Coefficients are drawn from U(-1, 2A - 1), and scaled by (k + 1) / (n - 1)."""
    period: float = Field(1, ge=0.1, le=100)
    """The mean period of a Fourier series."""
    period_spread: float = Field(0.2, ge=0, le=100)
    """Periods are drawn uniformly, up to this far from the mean."""
    lengthscale: float = Field(0.25, ge=0.01, le=100)
    """Of a Gaussian process, whose variance is 1. Inputs lie in -1 to 1."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        points = self.context + self.targets
        limits = {"count": MOST_STORED_POINTS, "batch": MOST_POINTS_A_STEP}
        for name, most in limits.items():
            if name not in self.ignored and getattr(self, name) * points > most:
                raise InputError(
                    f"{getattr(self, name):,} tasks of {points:,} points are over the limit of "
                    f"{most:,} points; lower tasks.{name} or tasks.context.",
                    f"tasks.{name}",
                )
        if self.family != "fourier" and not self.file and self.count * points**3 > MOST_CUBED:
            raise InputError(
                f"Drawing {self.count:,} Gaussian processes at {points:,} points would take too "
                f"long; lower tasks.count to {MOST_CUBED // points**3:,}, or tasks.context.",
                "tasks.count",
            )
        if self.period - self.period_spread < 0.1 - 1e-9:
            raise InputError(
                "The shortest period must be at least 0.1; lower tasks.period_spread.",
                "tasks.period_spread",
            )
        for low, high in (("least_noise", "noise"), ("fewest_context", "context")):
            if (getattr(self, low) or 0) > getattr(self, high):
                raise InputError(f"tasks.{low} is above tasks.{high}; lower it.", f"tasks.{low}")
        return self

    @property
    def fewest_shown(self) -> int | None:
        """The smallest context in training, where sizes vary."""
        return self.fewest_context or (1 if self.file else None)

    @property
    def ignored(self) -> set[str]:
        unused = set() if self.noisy_share else _NOISE
        if self.file:
            return unused | _FOURIER | {"family", "count", "lengthscale"}
        return unused | ({"lengthscale"} if self.family == "fourier" else _FOURIER)


class Model(Section):
    name: Literal["np", "cnp", "anp", "tnp"] = "np"
    """The Neural Process: latent (the poster's), conditional, attentive or transformer."""
    width: int = Field(64, ge=4, le=2048, multiple_of=4)
    """Of a point's embedding. The decoder of np, cnp and anp is twice as wide."""
    depth: int = Field(2, ge=1, le=32)
    """Residual blocks of the decoder; for tnp, transformer layers."""
    rounds: int = Field(0, ge=0, le=32)
    """Times that cnp shows the context's mean to each of its points, before the last mean."""
    latent: int = Field(32, ge=1, le=2048)
    """Dimensions of the latent variable of np and anp."""
    kl_weight: float = Field(1e-4, ge=0, le=1000)
    """The weight of their KL term."""
    samples: int = Field(8, ge=1, le=1000)
    """Latent samples that they mix in a prediction."""
    optimiser: Literal["adamw", "muon"] = "adamw"
    """With "muon", hidden layers take orthogonalised steps, and the rest stays with AdamW."""
    weight_decay: float = Field(1e-4, ge=0, le=100)
    """Decoupled, as in AdamW."""
    clip: float = Field(1, gt=0, le=1e9)
    """The gradient's largest norm."""

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.weights > MOST_WEIGHTS:
            raise InputError(
                f"The model would have about {self.weights:,} weights and the limit is "
                f"{MOST_WEIGHTS:,}; lower model.width or model.depth.",
                "model.width",
            )
        return self

    @property
    def weights(self) -> int:
        """Roughly."""
        return self.width**2 * (10 + 8 * self.depth + 14 * self.rounds)

    @property
    def ignored(self) -> set[str]:
        latent = set() if self.name in ("np", "anp") else {"latent", "kl_weight", "samples"}
        return latent | (set() if self.name == "cnp" else {"rounds"})


class Curriculum(Section):
    order: Literal["none", "easy-first", "hard-first", "random"] = "none"
    """Which tasks are kept while the set grows: those of lowest loss, of highest, or any."""
    growth: Literal["linear", "geometric", "root"] = "linear"
    """How the kept share grows."""
    start: float = Field(0.1, gt=0, le=1)
    """The share that is kept in the first epoch."""
    epochs: int = Field(5, ge=1, le=1000)
    """Epochs until all tasks are kept. An epoch is one pass over the kept tasks."""

    @property
    def ignored(self) -> set[str]:
        return {"growth", "start", "epochs"} if self.order == "none" else set()
