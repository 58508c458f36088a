"""From --device, --jobs and --cluster to a placement that is known to exist."""

import re
import sys
from importlib.util import find_spec

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.home import cache
from dialtui.processes import ask_module
from dialtui.runs.gpus import visible_here
from dialtui.runs.placement import HOST, Placement, checkpoint_seconds


def choose_placement(
    device: str = "auto", jobs: int | None = None, cluster: str | None = None
) -> Placement:
    device = device.strip().lower()
    if not re.fullmatch(r"auto|cpu|cuda(:\d+(,\d+)*)?", device):
        raise InputError(f"--device cannot be {device}; give auto, cpu, cuda, or cuda:0,1.")
    kind, _, numbers = device.partition(":")
    if cluster is not None and not re.fullmatch(r"auto|[\w.:\[\]-]+:\d{1,5}", cluster):
        raise InputError(f"--cluster cannot be {cluster!r}; give Ray's HOST:PORT, or auto.")
    if cluster and numbers:
        raise InputError("On a cluster, Ray picks the GPUs; give --device auto, cpu or cuda.")
    checkpoint_seconds()
    devices = tuple(f"cuda:{int(n)}" for n in numbers.split(",")) if numbers else (kind,)
    return Placement(devices, jobs, cluster)


def check_placement(placement: Placement) -> None:
    """Refuse what is not there. Asking takes seconds, so only what was named is asked for."""
    if placement.cluster:
        if not find_spec("ray"):
            raise InputError("--cluster needs Ray; pip install ray.")
        ask_module("dialtui.runs.cluster.check", placement.cluster, placement.devices[0])
    elif placement.devices[0].startswith("cuda"):
        ask_module("dialtui.engine.hardware", *placement.devices)


def resolved_devices(placement: Placement) -> tuple[str, ...]:
    """`auto` is CUDA where there is a GPU that torch can use. A cluster decides for itself."""
    if placement.devices == ("auto",) and not placement.cluster and visible_here():
        return ("cuda",) if _torch_has_cuda() else ("cpu",)
    return placement.devices


def _torch_has_cuda() -> bool:
    """A yes is remembered, so that only the first launch waits for it."""
    from importlib.metadata import version

    path, install = cache() / f"cuda-{HOST}.json", [sys.executable, version("torch")]
    if atomic.read_json(path) != install:
        if ask_module("dialtui.engine.hardware", "auto") == ["cpu"]:
            return False
        atomic.write_json(path, install)
    return True
