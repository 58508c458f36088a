"""The machine's GPUs as NVML sees them. Unlike CUDA, it takes none of their memory."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str = ""
    total: int = 0  # bytes; 0 where it cannot be measured
    free: int = 0
    percent: int = 0  # of the time that it is busy
    processes: int = 0  # that compute on it. Their ids mean nothing inside a container
    exclusive: bool = False  # it admits one process


def measure() -> list[Gpu]:
    """All of them, in nvidia-smi's order."""
    try:
        import pynvml
    except ImportError:
        return []

    def ask(query: Callable[..., Any], *arguments: object) -> Any:
        try:
            return query(*arguments)
        except pynvml.NVMLError:  # no driver, or a figure that this GPU does not give
            return None

    ask(pynvml.nvmlInit)  # never shut down, since only the first is slow
    gpus = []
    for index in range(ask(pynvml.nvmlDeviceGetCount) or 0):
        # A GPU that is denied to this process is not counted by CUDA either.
        handle = ask(pynvml.nvmlDeviceGetHandleByIndex, index)
        if handle is None or not (uuid := ask(pynvml.nvmlDeviceGetUUID, handle)):
            continue
        memory = ask(pynvml.nvmlDeviceGetMemoryInfo, handle)
        rates = ask(pynvml.nvmlDeviceGetUtilizationRates, handle)
        mode = ask(pynvml.nvmlDeviceGetComputeMode, handle)
        gpus.append(
            Gpu(
                uuid,
                ask(pynvml.nvmlDeviceGetName, handle) or "",
                memory.total if memory else 0,
                memory.free if memory else 0,
                rates.gpu if rates else 0,
                len(ask(pynvml.nvmlDeviceGetComputeRunningProcesses, handle) or ()),
                mode == pynvml.NVML_COMPUTEMODE_EXCLUSIVE_PROCESS,
            )
        )
    return gpus


def visible(gpus: Sequence[Gpu], environment: Mapping[str, str]) -> list[Gpu]:
    """Those of CUDA_VISIBLE_DEVICES, in its order. As in CUDA, a bad entry ends the list."""
    listed = environment.get("CUDA_VISIBLE_DEVICES")
    if listed is None:
        return list(gpus)
    chosen: list[Gpu] = []
    for entry in map(str.strip, listed.split(",")):
        if entry.startswith("MIG-"):  # a slice of a GPU, of which a process can use one
            return chosen or [Gpu(entry)]
        if entry.isdecimal():
            matches = gpus[int(entry) : int(entry) + 1]
        else:
            matches = [g for g in gpus if entry.startswith("GPU-") and g.uuid.startswith(entry)]
        if len(matches) != 1 or matches[0] in chosen:
            break
        chosen += matches
    return chosen


def visible_here() -> list[Gpu]:
    return visible(measure(), os.environ)
