"""How busy the device is."""

import psutil

from dialtui.runs.gpus import visible_here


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
    gpus = visible_here()
    if number >= len(gpus) or not (gpu := gpus[number]).total:
        return None
    return _load(f"cuda:{number}", gpu.percent, gpu.total - gpu.free)


def _load(name: str, percent: float, used_bytes: int) -> str:
    return f"{name} {percent:.0f}% {used_bytes / 1e9:.1f} GB"
