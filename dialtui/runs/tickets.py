"""The queue's files: a ticket for each waiting run, and a lock for each dispatcher."""

import sys
import time
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from dialtui import atomic
from dialtui.home import home
from dialtui.locks import is_locked
from dialtui.runs.placement import HOST, SILENCE_SECONDS, child_environment


@dataclass(frozen=True)
class Ticket:
    run: str
    devices: tuple[str, ...]
    jobs: int | None
    alone: bool  # a single run or a fork, which goes ahead of sweeps
    width: int = 1  # runs in its experiment, which share the cores
    memory: int = 1  # bytes that it is expected to need
    threads: int | None = None  # where the user or an earlier start has fixed them
    queue: str = HOST
    issued: int = field(default_factory=time.time_ns)
    host: str = HOST
    python: str = sys.executable
    environment: dict[str, str] = field(default_factory=child_environment)

    @classmethod
    def from_fields(cls, fields: dict[str, Any]) -> Self:
        return replace(cls(**fields), devices=tuple(fields["devices"]))

    def write(self) -> None:
        atomic.write_json(ticket_path(self.run), asdict(self), durable=False)


def queue_folder() -> Path:
    return home() / "queue"


def ticket_path(run: str) -> Path:
    return queue_folder() / f"{run}.json"


def launch_lock() -> Path:
    """Held by whoever adds to the queue, takes from it, or deletes runs."""
    return home() / "launch.lock"


def dispatcher_lock(queue: str) -> Path:
    return queue_folder() / f"{queue}.lock"


def read_ticket(run: str) -> Ticket | None:
    try:
        return Ticket.from_fields(atomic.read_json(ticket_path(run)))
    except (TypeError, ValueError, KeyError):  # missing or damaged
        return None


def waiting_in(queue: str) -> list[Ticket]:
    """In the order in which they are to start."""
    tickets = (read_ticket(path.stem) for path in queue_folder().glob("*.json"))
    own = (ticket for ticket in tickets if ticket and ticket.queue == queue)
    return sorted(own, key=lambda ticket: (not ticket.alone, ticket.issued))


def is_waiting(run: str) -> bool:
    """Whether the run has a ticket that a live dispatcher will honour."""
    ticket = read_ticket(run)
    if ticket is None:
        return False
    lock = dispatcher_lock(ticket.queue)
    if ticket.host == HOST:
        return is_locked(lock)
    return lock.exists() and time.time() - lock.stat().st_mtime < SILENCE_SECONDS
