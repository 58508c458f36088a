"""All that the training loop knows of methods and modes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from dialtui.spec.schema import RunSpec
from dialtui.streams import stream

BLOCK_STEPS = 50


class PerStep(Protocol):
    def __getitem__(self, offset: int, /) -> Tensor: ...


Draws = dict[str, Any]  # NumPy arrays or PerStep, indexed by the step's offset in its block
Batch = dict[str, Tensor]  # one step's share of the draws, on the device
Outputs = dict[str, Tensor]  # a scalar is a series; the rest is for the mode's statistics
Columns = dict[str, NDArray[Any]]  # outputs, stacked over steps
Pulse = Callable[[], None]  # called during long work; raises when the run must stop


class Diverged(Exception):
    """A loss or a score is not finite."""


@dataclass(frozen=True)
class Block:
    """The steps that are drawn at once. A resume draws its block again, and skips ahead."""

    seed: int
    first: int
    total: int  # steps in the run
    origin: int = 0  # steps that a fork's ancestors took, whose episodes it must not meet again

    def random(self, name: str) -> np.random.Generator:
        return stream(self.seed, name, self.origin + self.first)

    @property
    def progress(self) -> NDArray[np.float64]:
        """The share of the run that lies before each step."""
        return (self.first + np.arange(BLOCK_STEPS)) / max(1, self.total)


class Method(nn.Module, ABC):
    """Owns its nets and optimisers. Its state_dict is the checkpoint."""

    capturable = True  # whether step() keeps its rules, so that a GPU may replay it as a graph
    pauses: Sequence[int] = ()  # steps within blocks before which between() is called too, sorted

    def __init__(self, spec: RunSpec) -> None:
        super().__init__()
        self.spec = spec

    def draw(self, block: Block) -> Draws:
        """On the host: indices, random numbers and scheduled values for a block of steps."""
        train = self.spec.train
        share = {
            "cosine": (1 + np.cos(np.pi * block.progress)) / 2,
            "linear": np.maximum(0, 1 - block.progress),
            "none": np.ones(BLOCK_STEPS),
        }[train.decay]
        if train.lr_ramp:
            share *= np.minimum(1, (block.progress + 1 / max(1, block.total)) / train.lr_ramp)
        return {"lr": (train.lr * share).astype(np.float32)}

    @abstractmethod
    def step(self, batch: Batch) -> Outputs:
        """On the device: fixed shapes, no reading of values, and state updated in place."""

    def between(self, step: int) -> None:
        """On the host, before a block or a pause. What follows it is drawn anew."""

    def settle(self) -> None:
        """Before a validation: work out whatever the predictor needs, as state."""

    @abstractmethod
    def predictor(self) -> Any:
        """What the mode evaluates."""


class Mode(ABC):
    """The data and the scoring of a kind of experiment. Only it knows the true labels."""

    tallies: dict[str, Tensor]  # running statistics, saved with the checkpoint

    @abstractmethod
    def build(self) -> Method: ...

    @abstractmethod
    def observe(self, outputs: Columns, block: Block) -> Columns:
        """The series that follow from a method's per-sample outputs."""

    @abstractmethod
    def inspect(self, predictor: Any) -> dict[str, float]:
        """Occasional measurements of the model, as series."""

    @abstractmethod
    def snapshot(self) -> dict[str, Any]:
        """Views of the present that are too bulky to be series."""

    @abstractmethod
    def pictures(self) -> dict[str, NDArray[np.uint8]]:
        """RGB examples of what is trained on, stored once as NAME.png."""

    @abstractmethod
    def validate(self, predictor: Any, pulse: Pulse) -> tuple[float, dict[str, float]]:
        """A score, higher for better, and the figures behind it."""

    @abstractmethod
    def test(self, predictor: Any, pulse: Pulse) -> dict[str, Any]:
        """The final metrics."""
