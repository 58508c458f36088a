"""The queue's files: a ticket for each waiting run, and a lock for each host's dispatcher."""

import os
import socket
import sys
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from dialtui import atomic
from dialtui.home import cache, home
from dialtui.locks import is_locked

HOST = socket.gethostname()
# Locks may not reach across hosts. There, a process that is silent for this long is dead.
SILENCE_SECONDS = 60
# The dispatcher may have been started from another shell, so these travel with the ticket.
FORWARDED = ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS")


def child_environment() -> dict[str, str]:
    """With absolute folders, since detached processes leave the one that they were started in."""
    forwarded = {name: os.environ[name] for name in FORWARDED if name in os.environ}
    return forwarded | {"DIALTUI_HOME": str(home()), "DIALTUI_CACHE": str(cache())}


@dataclass(frozen=True)
class Placement:
    """Where runs go. It is no part of their identity."""

    devices: tuple[str, ...] = ("auto",)
    jobs: int = 1  # runs at once


@dataclass(frozen=True)
class Ticket:
    run: str
    devices: tuple[str, ...]
    jobs: int
    alone: bool  # a single run or a fork, which goes ahead of sweeps
    issued: int = field(default_factory=time.time_ns)
    host: str = HOST
    python: str = sys.executable
    environment: dict[str, str] = field(default_factory=child_environment)

    def write(self) -> None:
        atomic.write_json(ticket_path(self.run), asdict(self), durable=False)


def queue_folder() -> Path:
    return home() / "queue"


def ticket_path(run: str) -> Path:
    return queue_folder() / f"{run}.json"


def launch_lock() -> Path:
    """Held by whoever adds to the queue, takes from it, or deletes runs."""
    return home() / "launch.lock"


def dispatcher_lock(host: str = HOST) -> Path:
    return queue_folder() / f"{host}.lock"


def read_ticket(run: str) -> Ticket | None:
    fields = atomic.read_json(ticket_path(run))
    return Ticket(**fields) if fields else None


def waiting_here() -> list[Ticket]:
    tickets = (read_ticket(path.stem) for path in queue_folder().glob("*.json"))
    own = (ticket for ticket in tickets if ticket and ticket.host == HOST)
    return sorted(own, key=lambda ticket: (not ticket.alone, ticket.issued))


def is_waiting(run: str) -> bool:
    """Whether the run has a ticket that a live dispatcher will honour."""
    ticket = read_ticket(run)
    if ticket is None:
        return False
    lock = dispatcher_lock(ticket.host)
    if ticket.host == HOST:
        return is_locked(lock)
    return lock.exists() and time.time() - lock.stat().st_mtime < SILENCE_SECONDS
