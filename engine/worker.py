"""The process that carries out one run: python -m dialtui.engine.worker RUN DEVICE THREADS."""

import errno
import os
import sys
import traceback

import torch

from dialtui import atomic
from dialtui.engine.contract import Diverged
from dialtui.engine.loop import Loop
from dialtui.engine.modes import open_mode
from dialtui.engine.provenance import pin_hardware
from dialtui.engine.reporter import Reporter, Stopped
from dialtui.errors import InputError
from dialtui.runs.folder import Run


def work(run: Run, device: str, threads: int) -> int:
    """Returns the exit status. The caller holds the run's lease."""
    reporter = Reporter(run, run.request().spec.train.steps)
    reporter.start()
    try:
        _carry_out(run, device, threads, reporter)
    except Stopped:
        reporter.end("stopped")
    except Exception as error:
        traceback.print_exc()
        reporter.end("failed", _cause(error, run))
        return 1
    else:
        reporter.end("done")
    return 0


def _carry_out(run: Run, device: str, threads: int, reporter: Reporter) -> None:
    request = run.request()
    hardware = pin_hardware(run, device, threads)
    hardware.activate()
    reporter.runs_on(str(hardware.device), hardware.memory_bytes)
    print(f"On {hardware.device} in {hardware.precision}, {hardware.threads} threads.", flush=True)
    metrics = Loop(run, open_mode(request, hardware), hardware, reporter).run()
    atomic.write_json(run.result_path, metrics)


def _cause(error: Exception, run: Run) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, Diverged):
        return f"{error}; lower train.lr."
    if isinstance(error, MemoryError | torch.OutOfMemoryError):
        return "Out of memory; lower episode.tasks or data.image_size, or free the device."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full; free some space, then launch again to resume."
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}; see {run.log_path}."


if __name__ == "__main__":
    status = work(Run(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    sys.stdout.flush()
    os._exit(status)  # unloading torch would keep the next run waiting
