"""The task that Ray places: it starts an ordinary worker, and waits for it."""

import os
import time

from dialtui.errors import InputError
from dialtui.locks import locked
from dialtui.runs.folder import Run
from dialtui.runs.placement import HOST
from dialtui.runs.tickets import Ticket, launch_lock, read_ticket
from dialtui.runs.workers import Worker, claim, clear_up, is_wanted

_CLAIM_SECONDS = 0.5


class WorkerLost(Exception):
    """The worker was ended from outside, so Ray is to try again."""


def carry_out(ticket: Ticket, device: str, threads: int) -> None:
    # Ray has set the GPUs that this task may see.
    os.environ.update({k: v for k, v in ticket.environment.items() if k != "CUDA_VISIBLE_DEVICES"})
    if not launch_lock().exists():  # a node that joined after the check
        raise InputError(f"Node {HOST} does not share DIALTUI_HOME")
    run = Run(ticket.run)
    if (worker := _start(ticket, device, threads)) is None:
        return
    worker.process.wait()
    worker.settle()
    with locked(launch_lock()):
        clear_up(run)
    last = run.recorded_status()
    if is_wanted(run) and last.state != "failed":
        raise WorkerLost(last.message or "The worker was told to end")


def _start(ticket: Ticket, device: str, threads: int) -> Worker | None:
    """Waits for a worker of an earlier try to end, or to be silent for long enough."""
    run = Run(ticket.run)
    while True:
        with locked(launch_lock()):
            if read_ticket(run.id) != ticket or not is_wanted(run):
                return None
            if lease := claim(run):
                worker = Worker(run, lease)
                try:
                    worker.start(device, threads, os.environ, tied=True)
                except OSError as error:
                    worker.settle(error)
                    return None
                return worker
        time.sleep(_CLAIM_SECONDS)
