"""Starting the program's other processes."""

import sys

import psutil


def module_command(module: str, *arguments: object, python: str = sys.executable) -> list[str]:
    # -P keeps the user's folder, with its own engine.py or random.py, off the import path.
    return [python, "-P", "-m", module, *map(str, arguments)]


def usable_cores() -> int:
    physical = psutil.cpu_count(logical=False) or psutil.cpu_count() or 1
    if sys.platform == "linux":
        return min(physical, len(psutil.Process().cpu_affinity()))
    return physical
