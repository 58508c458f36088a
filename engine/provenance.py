"""What each start of a run ran on. A resume takes the same, so that its arithmetic is the same."""

import platform
from datetime import UTC, datetime
from importlib.metadata import version

import torch

from dialtui import atomic
from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.processes import usable_cores
from dialtui.runs.folder import Run
from dialtui.runs.identity import RESULTS_REVISION
from dialtui.runs.placement import HOST


def pin_hardware(run: Run, device_name: str, threads: int) -> Hardware:
    """Choose the hardware for this start, and record it."""
    request, pinned = run.request(), run.pinned_start()
    device = find_device(device_name)
    precision: str = request.spec.train.precision
    if precision == "auto":
        precision = native_precision(device)
    if pinned and pinned["device"] == device.type:
        precision = pinned["precision"]
        threads = min(pinned["threads"], max(threads, usable_cores()))
    hardware = Hardware(device, precision, threads)
    start = {
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
        "host": HOST,
        "device": device.type,
        "device_name": hardware.name,
        "precision": precision,
        "threads": threads,
        "python": platform.python_version(),
        "torch": torch.__version__,
        "numpy": version("numpy"),
        "dialtui": version("dialtui"),
        "results_revision": RESULTS_REVISION,
    }
    atomic.write_json(
        run.provenance_path,
        {
            "fingerprints": request.fingerprints,
            "starts": [*run.starts(), start],
        },
    )
    return hardware
