"""What a run asks of Ray: a pure function of the nodes' sizes."""

import math
from typing import NamedTuple

from dialtui.runs.seating import RUNS_A_GPU, threads_for, wants_gpu
from dialtui.runs.tickets import Ticket

_GPU_BYTES = 11_000_000_000  # Ray does not know a GPU's memory, so a small one is assumed


class Share(NamedTuple):
    cpus: int
    gpus: float
    at_once: int  # such runs that the cluster holds


def share_for(ticket: Ticket, cpus: list[int], gpus: list[int]) -> Share:
    """`cpus` and `gpus` are those of each node."""
    if wants_gpu(ticket) or (ticket.devices == ("auto",) and any(gpus)):
        # Ray fills one GPU before the next, so they are split only as far as the sweep needs.
        needed = math.ceil(min(ticket.width, ticket.jobs or ticket.width) / max(1, sum(gpus)))
        runs = max(1, min(needed, RUNS_A_GPU, _GPU_BYTES // ticket.memory))
        return Share(1, math.floor(1000 / runs) / 1000, runs * sum(gpus))
    threads = threads_for(ticket, max(1, sum(cpus)), ticket.memory * ticket.width)
    threads = min(threads, (max if ticket.threads else min)(cpus, default=1))
    return Share(threads, 0, sum(cores // threads for cores in cpus))
