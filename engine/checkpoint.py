"""A run's whole state in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor

from dialtui import atomic

Tensors = dict[str, Tensor]


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    reviewed: int = -1  # the last step whose validation and inspection are done
    train_seconds: float = 0
    best_step: int | None = None
    best_score: float = 0
    best_figures: dict[str, float] = field(default_factory=dict)


def save_checkpoint(path: Path, position: Position, parts: dict[str, Tensors]) -> None:
    tensors = {
        f"{part}/{name}": tensor.cpu().contiguous()
        for part, state in parts.items()
        for name, tensor in state.items()
    }
    metadata = {"position": json.dumps(asdict(position))}
    atomic.write_bytes(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path) -> tuple[Position, dict[str, Tensors]]:
    parts: dict[str, Tensors] = {}
    with safetensors.safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
        return Position(**json.loads(file.metadata()["position"])), parts
