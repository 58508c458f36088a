"""How busy the device is."""

import os
from contextlib import suppress

import psutil


class Load:
    def __init__(self) -> None:
        self.text = ""  # 'cuda:0 71% 3.1 GB', by everyone on the machine
        self._before = psutil.cpu_times()

    def measure(self, device: str) -> None:
        kind, _, number = device.partition(":")
        self.text = (kind != "cpu" and _gpu_load(int(number or 0))) or self._cpu_load()

    def _cpu_load(self) -> str:
        # psutil.cpu_percent() would start afresh in each new thread.
        now, memory = psutil.cpu_times(), psutil.virtual_memory()
        passed, idle = sum(now) - sum(self._before), now.idle - self._before.idle
        self._before = now
        busy = 100 * (1 - idle / passed) if passed > 0 else 0
        return _load("cpu", busy, memory.total - memory.available)


def _gpu_load(number: int) -> str | None:
    try:
        import pynvml
    except ImportError:
        return None
    with suppress(pynvml.NVMLError, IndexError):  # no driver, or no such GPU
        pynvml.nvmlInit()
        # NVML counts every GPU, and CUDA only the visible ones.
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        name = str(number) if visible is None else visible.split(",")[number].strip()
        gpu = (
            pynvml.nvmlDeviceGetHandleByIndex(int(name))
            if name.isdecimal()
            else pynvml.nvmlDeviceGetHandleByUUID(name)
        )
        busy = pynvml.nvmlDeviceGetUtilizationRates(gpu).gpu
        return _load(f"cuda:{number}", busy, pynvml.nvmlDeviceGetMemoryInfo(gpu).used)
    return None


def _load(name: str, percent: float, used_bytes: int) -> str:
    return f"{name} {percent:.0f}% {used_bytes / 1e9:.1f} GB"
