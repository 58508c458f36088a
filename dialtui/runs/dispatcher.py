"""The detached process that starts a worker for each ticket, and ends when none is left."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import IO

from dialtui.locks import locked, try_lock
from dialtui.processes import module_command, usable_cores
from dialtui.runs.folder import Run, Status
from dialtui.runs.tickets import (
    FORWARDED,
    Ticket,
    dispatcher_lock,
    launch_lock,
    ticket_path,
    waiting_here,
)

POLL_SECONDS = 0.1
MOST_THREADS = 16  # a step is about 100 images, too little work to share out further
# By default idle threads spin a hundred times longer, and starve each other on a busy machine.
WORKER_ENVIRONMENT = {"GOMP_SPINCOUNT": "3000"}


@dataclass
class Job:
    run: Run
    ticket: Ticket
    device: str
    lease: IO[bytes]
    worker: subprocess.Popen[bytes]


def dispatch(lock: int) -> None:
    jobs: list[Job] = []
    while True:
        for job in [job for job in jobs if job.worker.poll() is not None]:
            jobs.remove(job)
            with job.lease, suppress(OSError):
                _explain_silent_end(job)
        if not jobs or len(jobs) < min(job.ticket.jobs for job in jobs):
            # Launches hold this lock too, so none can slip in between looking and leaving.
            with locked(launch_lock()):
                tickets = waiting_here()
                if not jobs and not tickets:
                    os.close(lock)
                    return
                _fill(jobs, tickets)
        os.utime(dispatcher_lock())
        time.sleep(POLL_SECONDS)


def _fill(jobs: list[Job], tickets: list[Ticket]) -> None:
    for ticket in tickets:
        if len(jobs) >= min([ticket.jobs, *(job.ticket.jobs for job in jobs)]):
            return
        run = Run(ticket.run)
        if run.spec_path.exists() and not run.result_path.exists() and not run.stop_path.exists():
            lease = None if run.status().state == "running" else try_lock(run.lease_path)
            if lease is None:  # its last worker, here or on another host, is still stopping
                continue
            busy = [job.device for job in jobs]
            device = min(ticket.devices, key=busy.count)
            try:
                jobs.append(Job(run, ticket, device, lease, _start(run, ticket, device, lease)))
            except OSError as error:
                with lease, suppress(OSError):
                    run.write_status(Status("failed", message=f"Cannot start a worker: {error}."))
        ticket_path(run.id).unlink(missing_ok=True)


def _start(run: Run, ticket: Ticket, device: str, lease: IO[bytes]) -> subprocess.Popen[bytes]:
    run.write_status(Status("running", run.recorded_status().step, phase="starting"))
    asked = ticket.environment.get("OMP_NUM_THREADS", "")
    share = min(usable_cores() // ticket.jobs, MOST_THREADS)
    threads = max(1, int(asked) if asked.isdecimal() else share)
    inherited = {name: value for name, value in os.environ.items() if name not in FORWARDED}
    with run.log_path.open("ab") as log:
        return subprocess.Popen(
            module_command("dialtui.engine.worker", run.id, device, threads, python=ticket.python),
            env=WORKER_ENVIRONMENT | inherited | ticket.environment,
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lease.fileno()],  # the run stays leased if this process dies
            start_new_session=True,
        )


def _explain_silent_end(job: Job) -> None:
    last, code = job.run.recorded_status(), job.worker.returncode
    if last.state != "running":
        return
    if code < 0:
        message = f"The worker was ended by {signal.Signals(-code).name}; launch again to resume."
        job.run.write_status(replace(last, state="interrupted", message=message))
    else:
        message = f"The worker ended with status {code}; see {job.run.log_path}."
        job.run.write_status(replace(last, state="failed", message=message))


if __name__ == "__main__":
    dispatch(int(sys.argv[1]))
