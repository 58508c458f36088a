"""The detached process that starts workers on this machine."""

import os
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from dialtui import atomic
from dialtui.locks import is_locked
from dialtui.processes import usable_cores, usable_memory
from dialtui.runs import gpus
from dialtui.runs.folder import Run
from dialtui.runs.placement import FORWARDED
from dialtui.runs.seating import Machine, Seat, arrange, wants_gpu
from dialtui.runs.serving import serve
from dialtui.runs.tickets import Ticket, queue_folder, ticket_path
from dialtui.runs.workers import Worker, claim, clear_up, is_wanted

WORKER_ENVIRONMENT = {
    # By default idle threads spin a hundred times longer, and starve each other on a busy machine.
    "GOMP_SPINCOUNT": "3000",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",  # activations in huge pages, where Linux has them
}


class LocalDispatcher:
    """Each seat is on disk too, so that a successor knows of the workers that it inherits."""

    def __init__(self, queue: str) -> None:
        self._folder = queue_folder() / f"{queue}.seats"
        self._seats: dict[str, Seat] = {}
        self._children: dict[str, Worker] = {}
        atomic.clear_partials(self._folder)
        for path in self._folder.glob("*.json"):
            with suppress(TypeError, ValueError, KeyError):
                fields = atomic.read_json(path)
                ticket = Ticket.from_fields(fields.pop("ticket"))
                self._seats[ticket.run] = Seat(ticket, **fields)

    @property
    def is_busy(self) -> bool:
        return bool(self._seats)

    def has_news(self) -> bool:
        # Without the launch lock, or a long launch would keep a dead run looking alive.
        for id, child in list(self._children.items()):
            if child.process.poll() is not None:
                self._children.pop(id).settle()
        return any(map(self._has_ended, self._seats))

    def dispatch(self, tickets: list[Ticket]) -> None:
        for id in list(filter(self._has_ended, self._seats)):
            self._vacate(id)
        ready = [ticket for ticket in tickets if self._is_ready(ticket)]
        if not ready:
            return
        # Before the machine is measured, so that no run's memory is missing from both counts.
        seats = [replace(seat, settled=_has_trained(id)) for id, seat in self._seats.items()]
        measured = gpus.measure() if any(map(wants_gpu, ready)) else []
        machine = Machine(usable_cores(), *usable_memory(), measured)
        new, leaving = arrange(ready, seats, machine)
        for seat in new:
            self._start(seat, machine)
        for seat in leaving:
            _send_back(seat.ticket)

    def _has_ended(self, id: str) -> bool:
        return id not in self._children and not is_locked(Run(id).lease_path)

    def _vacate(self, id: str) -> None:
        clear_up(Run(id))
        del self._seats[id]
        self._seat_path(id).unlink(missing_ok=True)

    def _is_ready(self, ticket: Ticket) -> bool:
        run = Run(ticket.run)
        if not is_wanted(run):
            ticket_path(run.id).unlink(missing_ok=True)
            return False
        return run.id not in self._seats and not is_locked(run.lease_path)

    def _start(self, seat: Seat, machine: Machine) -> None:
        ticket, run = seat.ticket, Run(seat.ticket.run)
        try:
            lease = claim(run)
        except OSError:  # the folder cannot be written, and so cannot take a cause either
            ticket_path(run.id).unlink(missing_ok=True)
            return
        if lease is None:
            return
        worker = Worker(run, lease)
        try:
            atomic.write_json(self._seat_path(run.id), asdict(seat), durable=False)
            worker.start(seat.device, seat.threads, _environment(seat, machine), ticket.python)
        except OSError as error:
            worker.settle(error)
            self._seat_path(run.id).unlink(missing_ok=True)
        else:
            self._seats[run.id], self._children[run.id] = seat, worker
        ticket_path(run.id).unlink(missing_ok=True)

    def _seat_path(self, id: str) -> Path:
        return self._folder / f"{id}.json"


def _has_trained(id: str) -> bool:
    return Run(id).recorded_status().steps_per_second is not None


def _environment(seat: Seat, machine: Machine) -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if name not in FORWARDED}
    environment = WORKER_ENVIRONMENT | inherited | seat.ticket.environment
    if seat.gpu and (visible := gpus.visible(machine.gpus, environment)):
        # CUDA may number them in another order than NVML does.
        environment["CUDA_VISIBLE_DEVICES"] = ",".join(gpu.uuid for gpu in visible)
    return environment


def _send_back(ticket: Ticket) -> None:
    """The ticket comes first, so the run reads running and then queued, but never stopped."""
    run = Run(ticket.run)
    if is_wanted(run) and run.status().state == "running" and not run.yield_path.exists():
        with suppress(OSError):
            ticket.write()
            run.yield_path.touch()


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2], lambda: LocalDispatcher(sys.argv[2]))
