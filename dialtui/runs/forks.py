"""A fork is a new run that starts from another's last checkpoint."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.runs.folder import Request, Run
from dialtui.spec.experiment import Experiment
from dialtui.spec.settings import Settings, flatten

_KEY = "train.parent"
_WARM_UPS = ("train.lr_ramp", "method.gamma_ramp", "method.warm_up")
_INHERITED = (
    "mode",
    *("method.name", "method.learner", "method.backbone", "method.filters", "episode.ways"),
    *("model.name", "model.width", "model.depth", "model.rounds", "model.latent"),
    *("model.optimiser", "tasks.count", "method.frozen", "method.pyramid"),
    *("curriculum.order", "curriculum.growth", "curriculum.start", "curriculum.epochs"),
)


@dataclass(frozen=True)
class Parent:
    request: Request
    step: int  # counted from the start of its own first ancestor
    fingerprint: str


def fork_of(run: Run, changes: Settings) -> Experiment:
    """The run's own settings with the changes, such as train.steps, train.lr and method.gamma."""
    fork = Experiment.from_document(run.request().spec.document(), f"fork of {run.id}", Path())
    # The parent has been through its warm-up.
    start: Settings = {_KEY: run.id, "train.first_step": None}
    start |= {key: 0 for key in _WARM_UPS if key in fork.settings}
    for key, value in (start | changes).items():
        fork = fork.set(key, value)
    return fork


def read_parent(id: str) -> Parent:
    run = Run(id)
    content, request = _checkpoint_of(run), run.request()
    try:  # safetensors: the header's length, then the header
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        step = json.loads(header["__metadata__"]["position"])["step"]
    except (ValueError, KeyError):
        raise InputError(f"The checkpoint of run {id} is damaged; resume it first.", _KEY) from None
    return Parent(request, request.spec.train.first_step + step, _fingerprint(content))


def check_fork(request: Request, parent: Parent) -> None:
    spec, fingerprints = request.spec, request.fingerprints
    own, parents = flatten(spec.document()), flatten(parent.request.spec.document())
    for key in _INHERITED:
        if spec.has_effect(key) and own[key] != parents[key]:
            raise InputError(f"A fork keeps its parent's {key}; set it to {parents[key]}.", key)
    # On other data, it might be tested on classes that its parent was trained on.
    theirs = parent.request.fingerprints
    if any(fingerprints.get(split) != theirs.get(split) for split in ("val", "test")):
        raise InputError(
            "A fork is validated and tested on its parent's data; leave that as it was.",
            "tasks.file" if spec.mode == "regression" else "data.primary",
        )
    remembers = spec.mode == "fewshot" and spec.method.declaration.remembers_images
    if remembers and _images(request) != _images(parent.request):
        raise InputError(
            f"{spec.method.name} remembers each training image, so a fork of it keeps those, and "
            "any outlier noise; leave them as they were.",
            "noise",
        )


def _images(request: Request) -> tuple[object, ...]:
    outliers = [band for band in request.spec.noise if band.kind == "outlier"]
    return request.training_images, outliers, outliers and request.spec.seed


def inherit(run: Run, request: Request) -> None:
    """Copy the parent's checkpoint, so that the parent may go on or be deleted."""
    if request.spec.train.parent and not run.parent_path.exists():
        content = _checkpoint_of(Run(request.spec.train.parent))
        if _fingerprint(content) != request.fingerprints["parent"]:
            raise InputError("The parent has just written a new checkpoint; fork it again.", _KEY)
        atomic.write_bytes(run.parent_path, content)


def _checkpoint_of(run: Run) -> bytes:
    try:
        return run.checkpoint_path.read_bytes()
    except FileNotFoundError:
        raise InputError(
            f"There is no checkpoint of run {run.id} to fork; give an id from `dialtui runs`, or "
            "stop the run so that it writes one.",
            _KEY,
        ) from None


def _fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
