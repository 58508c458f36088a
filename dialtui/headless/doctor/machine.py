"""Versions, devices, disks and the terminal."""

import os
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from rich.console import Console

from dialtui.errors import InputError
from dialtui.headless.doctor.finding import Finding
from dialtui.home import cache, home
from dialtui.locks import locked
from dialtui.phrases import counted
from dialtui.processes import usable_cores, usable_memory
from dialtui.runs.devices import resolved_devices
from dialtui.runs.gpus import visible_here
from dialtui.runs.placement import Placement
from dialtui.runs.seating import is_others

_NEEDED, _EXTRAS = ("dialtui", "torch", "torchvision", "numpy", "textual"), ("ray", "tensorboard")
_LITTLE_BYTES = 2_000_000_000
_COLOURS = {"standard": "16 colours", "256": "256 colours", "truecolor": "full colour"}


def versions() -> Iterator[Finding]:
    found = {name: _version(name) for name in (*_NEEDED, *_EXTRAS)}
    listed = [f"{name} {number}" if number else f"no {name}" for name, number in found.items()]
    yield Finding("Versions", "ok", ", ".join([f"Python {platform.python_version()}", *listed]))
    if lacking := [name for name in _NEEDED if not found[name]]:
        yield Finding("Versions", "failed", f"{lacking[0]} is missing; install dialtui again.")


def devices() -> Iterator[Finding]:
    total, free = usable_memory()
    yield Finding("CPU", "ok", f"{counted(usable_cores(), 'core')}, {_room(free, total)}")
    gpus = visible_here()
    for number, gpu in enumerate(gpus):
        use = "in use" if is_others(gpu) else "unused"
        yield Finding("GPU", "ok", f"cuda:{number} {gpu.name}, {_room(gpu.free, gpu.total)}, {use}")
    if not gpus:
        listed = os.environ.get("CUDA_VISIBLE_DEVICES")
        yield Finding(
            "GPU", "ok", "none" if listed is None else f"none in CUDA_VISIBLE_DEVICES={listed}"
        )
    elif not _torch_takes_them():
        remedy = "install a CUDA build of torch that suits the driver."
        yield Finding("GPU", "warning", f"torch cannot use them, so runs take the CPU; {remedy}")


def disks() -> Iterator[Finding]:
    yield _disk("Home", home(), "DIALTUI_HOME")
    yield _disk("Cache", cache(), "DIALTUI_CACHE")


def terminal() -> Iterator[Finding]:
    if not sys.stdout.isatty():
        yield Finding("Terminal", "ok", "none; the workbench needs one, and --headless does not")
        return
    console = Console()
    (width, height), is_unicode = console.size, console.encoding.startswith("utf")
    colours = "no colour" if console.no_color else _COLOURS.get(console.color_system or "")
    facts = [os.environ.get("TERM", "no TERM"), f"{width}x{height}", colours or "no colour"]
    drawing = "plots need these to show as dots and blocks: ⣾⠷ ▀▄" if is_unicode else "ASCII"
    yield Finding("Terminal", "ok", ", ".join([*facts, drawing]))
    if width < 80 or height < 24:
        yield Finding("Terminal", "warning", "The workbench needs 80x24; enlarge the window.")
    if colours == _COLOURS["standard"]:
        yield Finding("Terminal", "warning", "For more colours, export TERM=xterm-256color.")
    if not is_unicode:
        yield Finding("Terminal", "warning", "For finer plots, export LANG=C.UTF-8.")


def _version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def _torch_takes_them() -> bool:
    try:
        return resolved_devices(Placement()) == ("cuda",)
    except (InputError, OSError):
        return False


def _disk(topic: str, folder: Path, variable: str) -> Finding:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="probe-", dir=folder) as probe:
            lock = Path(probe, "lock")
            with locked(lock):
                lock.write_bytes(b"probe")
        total, _, free = shutil.disk_usage(folder)
    except OSError as error:
        remedy = f"mend that, or point {variable} at another folder."
        return Finding(
            topic, "failed", f"Cannot write and lock in {folder} ({error.strerror}); {remedy}"
        )
    facts = f"{folder}, {_room(free, total)}"
    if free < _LITTLE_BYTES:
        return Finding(topic, "warning", f"{facts}; free some, or point {variable} elsewhere.")
    return Finding(topic, "ok", facts)


def _room(free: int, total: int) -> str:
    return f"{free / 1e9:,.1f} of {total / 1e9:,.1f} GB free"
