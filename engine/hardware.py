"""The device, arithmetic and threads of a run. As a program, checks that named GPUs exist."""

import ctypes
import json
import platform
import sys
from dataclasses import dataclass

import psutil
import torch

from dialtui.errors import InputError
from dialtui.phrases import counted
from dialtui.processes import usable_cores

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    precision: str  # "float32" or "bfloat16"
    threads: int

    def activate(self) -> None:
        torch.set_num_threads(self.threads)
        if self.device.type == "cuda":
            torch.cuda.set_device(self.device)
            torch.backends.cudnn.benchmark = True
        if platform.libc_ver()[0] == "glibc":
            # Otherwise each step returns its activations to the kernel, and faults them in again.
            libc = ctypes.CDLL(None)
            libc.mallopt(_M_MMAP_MAX, 0)
            libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)

    def autocast(self) -> torch.autocast:
        enabled = self.precision == "bfloat16"
        return torch.autocast(self.device.type, torch.bfloat16, enabled, cache_enabled=False)

    def has_room_for(self, size: int) -> bool:
        """Whether a GPU can keep this much data and still train. A CPU reads it from disk."""
        return self.device.type == "cuda" and size < torch.cuda.mem_get_info(self.device)[0] // 3

    @property
    def tasks_at_once(self) -> int:
        """Regression tasks in a pass without gradients: what suits a cache, or fills a GPU."""
        return 8192 if self.device.type == "cuda" else 128

    def memory_bytes(self) -> int:
        if self.device.type == "cuda":
            return torch.cuda.memory_reserved(self.device)
        return psutil.Process().memory_info().rss

    @property
    def name(self) -> str:
        if self.device.type == "cuda":
            return torch.cuda.get_device_name(self.device)
        return platform.machine()


def find_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    number, present = int(name.partition(":")[2] or 0), torch.cuda.device_count()
    if not torch.cuda.is_available():
        raise InputError(f"torch finds no GPU for --device {name}; use --device cpu or auto.")
    if number >= present:
        raise InputError(
            f"There is no {name} among {counted(present, 'GPU')}; they are numbered from 0."
        )
    return torch.device("cuda", number)


def native_precision(device: torch.device) -> str:
    """Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return "bfloat16" if native else "float32"


def native_hardware(device: torch.device) -> Hardware:
    """For work outside the queue, which has the machine to itself."""
    return Hardware(device, native_precision(device), min(usable_cores(), torch.get_num_threads()))


if __name__ == "__main__":
    try:
        print(json.dumps([str(find_device(argument)) for argument in sys.argv[1:]]))
    except InputError as error:
        sys.exit(str(error))
