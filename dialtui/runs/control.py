"""What a front end can do to runs: launch, stop and delete them. Launching again resumes."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import replace

from dialtui.errors import InputError
from dialtui.locks import is_locked, locked, try_lock
from dialtui.processes import ask_module, module_command
from dialtui.runs import history
from dialtui.runs.folder import Request, Run
from dialtui.runs.forks import inherit
from dialtui.runs.plan import Plan
from dialtui.runs.tickets import (
    Placement,
    Ticket,
    child_environment,
    dispatcher_lock,
    launch_lock,
    queue_folder,
    read_ticket,
    ticket_path,
    waiting_here,
)


def choose_placement(device: str = "auto", jobs: int | None = None) -> Placement:
    """From --device and --jobs. Without --jobs, each device takes one run at a time."""
    device = device.strip().lower()
    if not re.fullmatch(r"auto|cpu|cuda(:\d+(,\d+)*)?", device):
        raise InputError(f"--device cannot be {device}; give auto, cpu, cuda, or cuda:0,1.")
    kind, _, numbers = device.partition(":")
    devices = tuple(f"cuda:{int(n)}" for n in numbers.split(",")) if numbers else (kind,)
    return Placement(devices, jobs or len(devices))


def launch(plan: Plan, placement: Placement) -> None:
    """Queue each run that is neither done nor under way. The queue outlives the caller."""
    with locked(launch_lock()):
        history.record(plan)
        if not is_locked(dispatcher_lock()):
            # Left by a crash. Those runs read interrupted, and must not start unasked.
            for stale in waiting_here():
                ticket_path(stale.run).unlink(missing_ok=True)
        for entry in plan.distinct:
            assert entry.run is not None and entry.request is not None
            _enqueue(entry.run, entry.request, placement, alone=len(plan.entries) == 1)
        _ensure_dispatcher()


def stop(runs: Iterable[Run]) -> None:
    """Ask workers to checkpoint and end, and take waiting runs off the queue."""
    # Last first, so that no waiting run starts in the place of a stopped one.
    for run in reversed(list(runs)):
        if run.status().active:
            run.stop_path.touch()
        ticket_path(run.id).unlink(missing_ok=True)


def remove(runs: list[Run]) -> None:
    """Delete run folders, or none of them if any is under way."""
    with locked(launch_lock()):
        if active := [run.id for run in runs if run.status().active]:
            raise InputError(f"Run {active[0]} is under way; stop it first.")
        for run in runs:
            ticket_path(run.id).unlink(missing_ok=True)
            if run.path.is_symlink():
                run.path.unlink()
            elif run.path.exists():
                shutil.rmtree(run.path)


def _enqueue(run: Run, request: Request, placement: Placement, alone: bool) -> None:
    state = run.status().state
    if state == "done" or (state == "running" and not run.stop_path.exists()):
        return
    inherit(run, request)
    run.write_request(request)  # the same data may now lie elsewhere
    run.stop_path.unlink(missing_ok=True)
    ticket, earlier = Ticket(run.id, placement.devices, placement.jobs, alone), read_ticket(run.id)
    replace(ticket, issued=earlier.issued if earlier else ticket.issued).write()


def _ensure_dispatcher() -> None:
    lock = try_lock(dispatcher_lock())
    if lock is None:
        return
    # The child inherits the lock, so the queue is never seen without a dispatcher.
    with lock, (queue_folder() / "dispatcher.log").open("ab") as log:
        subprocess.Popen(
            module_command("dialtui.runs.dispatcher", lock.fileno()),
            env=os.environ | child_environment(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )


def check_devices(placement: Placement) -> None:
    """Refuse a GPU that is not there. Asking takes seconds, so only a named one is asked for."""
    gpus = [device for device in placement.devices if device.startswith("cuda")]
    if gpus:
        ask_module("dialtui.engine.hardware", *gpus)
