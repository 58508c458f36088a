"""A run's whole state in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
from torch import Tensor, nn

from dialtui import atomic
from dialtui.engine.adam import Adam
from dialtui.errors import InputError
from dialtui.runs.folder import Run

Tensors = dict[str, Tensor]
DAMAGE = (safetensors.SafetensorError, ValueError, TypeError, KeyError)  # what loading then raises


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
    """Of the part "best", only what differs from "last" is stored."""
    last = parts["last"]
    best = {
        k: tensor for k, tensor in parts["best"].items() if not tensor.cpu().equal(last[k].cpu())
    }
    tensors = {
        f"{part}/{name}": tensor.cpu().contiguous()
        for part, state in (parts | {"best": best}).items()
        for name, tensor in state.items()
    }
    metadata = {"position": json.dumps(asdict(position))}
    atomic.write_bytes(path, safetensors.torch.save(tensors, metadata))


def load_checkpoint(path: Path) -> tuple[Position, dict[str, Tensors]]:
    """The parts "last" and, after a validation, "best" are each a method's whole state_dict."""
    parts: dict[str, Tensors] = {}
    with safetensors.safe_open(path, "pt") as file:
        for key in file.keys():  # noqa: SIM118
            part, _, name = key.partition("/")
            parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
        position = Position(**json.loads(file.metadata()["position"]))
    if position.best_step is not None:
        parts["best"] = parts["last"] | parts.get("best", {})
    return position, parts


def load_tested(run: Run, state: Tensors) -> None:
    """Fill the tensors from a finished run's. Some are sized by its data, so shapes follow too."""
    try:
        best = load_checkpoint(run.checkpoint_path)[1]["best"]
    except DAMAGE:
        raise run.damage(run.checkpoint_path) from None
    if not state.keys() <= best.keys():
        raise _misfit(run)
    for name, tensor in state.items():
        if tensor.shape != best[name].shape:
            tensor.data = tensor.new_empty(best[name].shape)
        tensor.data.copy_(best[name])


def load_tested_method(run: Run, method: nn.Module) -> None:
    load_tested(run, without_optimisers(method, method.state_dict(keep_vars=True)))


def load_whole(run: Run, method: nn.Module, state: Tensors) -> None:
    try:
        method.load_state_dict(state)
    except RuntimeError as error:
        raise _misfit(run) from error


def _misfit(run: Run) -> InputError:
    return InputError(
        f"The weights of run {run.id} do not fit this version's method; use the version of "
        "dialtui that trained it, or train it anew."
    )


def without_optimisers(method: nn.Module, state: Tensors) -> Tensors:
    """Nothing is trained on from the best weights, so they need no moments."""
    owners = tuple(f"{name}." for name, part in method.named_modules() if isinstance(part, Adam))
    return {name: tensor for name, tensor in state.items() if not name.startswith(owners)}
