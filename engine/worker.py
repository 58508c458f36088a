"""The process that carries out one run.

python -m dialtui.engine.worker RUN DEVICE THREADS [KEEPER]
"""

import os
import sys
import traceback
from contextlib import suppress

import torch

from dialtui import atomic
from dialtui.engine.contract import Diverged
from dialtui.engine.loop import Loop
from dialtui.engine.modes import open_mode
from dialtui.engine.provenance import pin_hardware
from dialtui.engine.reporter import Reporter, Stopped
from dialtui.engine.targets import plugin_line
from dialtui.errors import InputError
from dialtui.phrases import first_line
from dialtui.runs import causes
from dialtui.runs.folder import Request, Run

# Only the CUDA allocator has an error of its own; other parts of torch raise RuntimeError.
_MEMORY_WORDS = ("can't allocate memory", "out of memory", "bad_alloc", "ALLOC_FAILED")


def work(run: Run, device: str, threads: int, keeper: int | None = None) -> int:
    """Returns the exit status. The caller holds the run's lease."""
    request = run.request()
    reporter = Reporter(run, request.spec.train.steps, keeper)
    reporter.start()
    try:
        _carry_out(run, request, device, threads, reporter)
    except Stopped:
        reporter.end("stopped")
    except Exception as error:
        with suppress(OSError):  # the log's disk may be the cause
            traceback.print_exc()
        run.stop_path.unlink(missing_ok=True)  # or a failure to stop would read as a stop
        reporter.end("failed", _cause(error, run, request))
        return 1
    else:
        reporter.end("done")
    return 0


def _carry_out(run: Run, request: Request, device: str, threads: int, reporter: Reporter) -> None:
    hardware = pin_hardware(run, device, threads)
    hardware.activate()
    reporter.runs_on(str(hardware.device), hardware.memory_bytes)
    print(f"On {hardware.device} in {hardware.precision}, {hardware.threads} threads.", flush=True)
    metrics = Loop(run, open_mode(request, hardware), hardware, reporter).run()
    run.previous_path.unlink(missing_ok=True)
    atomic.write_json(run.result_path, metrics)
    run.slim()


def _cause(error: Exception, run: Run, request: Request) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, Diverged):
        return f"{error}; lower train.lr."
    is_allocation = isinstance(error, RuntimeError) and any(w in str(error) for w in _MEMORY_WORDS)
    if is_allocation or isinstance(error, MemoryError | torch.OutOfMemoryError):
        return causes.out_of_memory(request.spec)
    if isinstance(error, OSError):
        return causes.of_system(error, request.spec)
    place = f"Line {line} of the plug-in: " if (line := plugin_line(error)) else ""
    return f"{place}{type(error).__name__}: {first_line(error)}; see {run.log_path}."


if __name__ == "__main__":
    status = work(Run(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:]))
    with suppress(OSError):
        sys.stdout.flush()
    os._exit(status)  # unloading torch would keep the next run waiting
