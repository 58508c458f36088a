"""Starting the program's other processes, and the room that there is for them."""

import json
import subprocess
import sys
from typing import Any

import psutil

from dialtui import cgroups
from dialtui.errors import InputError
from dialtui.phrases import last_line


def module_command(module: str, *arguments: object, python: str = sys.executable) -> list[str]:
    # -P keeps the user's folder, with its own engine.py or random.py, off the import path.
    return [python, "-P", "-m", module, *map(str, arguments)]


def ask_module(module: str, *arguments: object) -> Any:
    """The JSON that an engine program prints. If it fails, its last words are the error."""
    command = module_command(module, *arguments)
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        last_words = last_line(done.stderr)
        raise InputError(last_words or f"{module} ended with status {done.returncode}.")
    return json.loads(done.stdout.splitlines()[-1])


def usable_cores() -> int:
    """Physical cores, within the process's affinity and its cgroups' quota."""
    cores = psutil.cpu_count(logical=False) or psutil.cpu_count() or 1
    if sys.platform == "linux":
        cores = min(cores, len(psutil.Process().cpu_affinity()))
    return max(1, int(min(cores, cgroups.cpu_quota())))


def usable_memory() -> tuple[int, int]:
    """Bytes in all, and bytes free."""
    memory = psutil.virtual_memory()
    totals, frees = zip((memory.total, memory.available), *cgroups.memory_limits(), strict=True)
    return min(totals), min(frees)
