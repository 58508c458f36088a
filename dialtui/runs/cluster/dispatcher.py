"""The detached process that hands tickets to Ray.

A ticket stays until its run has ended, so a run whose node has died reads queued, and a successor
to this process hands it in again.
"""

import sys
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ray

from dialtui.errors import InputError
from dialtui.locks import locked
from dialtui.phrases import first_line
from dialtui.runs.cluster.connection import connect, sizes
from dialtui.runs.cluster.node import WorkerLost, carry_out
from dialtui.runs.cluster.shares import share_for
from dialtui.runs.folder import Run
from dialtui.runs.serving import REVIEW_SECONDS, serve
from dialtui.runs.tickets import Ticket, launch_lock, read_ticket, ticket_path, waiting_in
from dialtui.runs.workers import claim, is_wanted

RETRIES = 5


class ClusterDispatcher:
    def __init__(self, queue: str, address: str) -> None:
        try:
            connect(address)
        except InputError as error:
            with locked(launch_lock()):
                for ticket in waiting_in(queue):
                    _give_up(ticket, str(error))
            raise
        self._task = ray.remote(carry_out)
        self._handed_in: dict[Any, Ticket] = {}
        self._cpus, self._gpus = sizes()
        self._counted = time.monotonic()

    @property
    def is_busy(self) -> bool:
        return bool(self._handed_in)

    def has_news(self) -> bool:
        # Here, since a cluster that does not answer must not hold up the launch lock.
        if time.monotonic() - self._counted > REVIEW_SECONDS:
            self._cpus, self._gpus = sizes()
            self._counted = time.monotonic()
        return bool(self._ended())

    def dispatch(self, tickets: list[Ticket]) -> None:
        for task in self._ended():
            _conclude(task, self._handed_in.pop(task))
        for task, ticket in list(self._handed_in.items()):
            if read_ticket(ticket.run) != ticket and Run(ticket.run).status().state != "running":
                del self._handed_in[task]  # if it is ever placed, it finds no ticket
        under_way = {ticket.run for ticket in self._handed_in.values()}
        for ticket in tickets:
            if ticket.run in under_way or read_ticket(ticket.run) != ticket:
                continue
            share = share_for(ticket, self._cpus, self._gpus)
            # The rest wait here, where a single run can pass them. One more tells an autoscaler.
            is_full = len(self._handed_in) > share.at_once and not ticket.alone
            if is_full or (ticket.jobs and len(self._handed_in) >= ticket.jobs):
                return
            placed = self._task.options(
                name=ticket.run,
                num_cpus=share.cpus,
                num_gpus=share.gpus,
                max_retries=RETRIES,  # after a node's death too
                retry_exceptions=[WorkerLost],
            )
            task = placed.remote(ticket, "cuda" if share.gpus else "cpu", share.cpus)
            self._handed_in[task] = ticket

    def _ended(self) -> list[Any]:
        tasks = list(self._handed_in)
        return ray.wait(tasks, num_returns=len(tasks), timeout=0)[0] if tasks else []


def _conclude(task: Any, ticket: Ticket) -> None:
    if read_ticket(ticket.run) != ticket:  # stopped, or launched anew
        return
    try:
        ray.get(task)
    except ray.exceptions.RayError as error:
        cause = first_line(getattr(error, "cause", error)).partition(";")[0]
        _give_up(ticket, f"Ray gave the run up ({cause}); launch again to resume.")
    ticket_path(ticket.run).unlink(missing_ok=True)


def _give_up(ticket: Ticket, message: str) -> None:
    run = Run(ticket.run)
    with suppress(OSError):
        if is_wanted(run) and (lease := claim(run)):
            with lease:
                last = run.recorded_status()
                run.write_status(replace(last, state="interrupted", message=message))
    ticket_path(run.id).unlink(missing_ok=True)


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2], lambda: ClusterDispatcher(*sys.argv[2:]))
