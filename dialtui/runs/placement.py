"""Where runs go, and what they take along from the shell that launched them."""

import math
import os
import socket
from dataclasses import dataclass
from urllib.parse import quote

from dialtui.errors import InputError
from dialtui.home import cache, home

# A worker keeps its starter's name for the host, since a laptop's changes with the network.
HOST = os.environ.get("DIALTUI_HOST") or socket.gethostname()
# Locks may not reach across hosts. There, a process that is silent for this long is dead.
SILENCE_SECONDS = 60
# The dispatcher may have been started from another shell, so these travel with the ticket.
FORWARDED = ("CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS", "DIALTUI_CHECKPOINT_SECONDS")
_SCHEDULERS_JOB = ("SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID")


def child_environment() -> dict[str, str]:
    """With absolute folders, since detached processes leave the one that they were started in."""
    forwarded = {name: os.environ[name] for name in FORWARDED if name in os.environ}
    return forwarded | {"DIALTUI_HOME": str(home()), "DIALTUI_CACHE": str(cache())}


def checkpoint_seconds() -> float:
    given = os.environ.get("DIALTUI_CHECKPOINT_SECONDS") or "20"
    try:
        seconds = float(given)
    except ValueError:
        seconds = math.nan
    if not seconds >= 0:
        raise InputError(f"DIALTUI_CHECKPOINT_SECONDS cannot be {given}; give a number of seconds.")
    return seconds


@dataclass(frozen=True)
class Placement:
    """Where runs go. It is no part of their identity."""

    devices: tuple[str, ...] = ("auto",)
    jobs: int | None = None  # the most runs at once
    cluster: str | None = None  # Ray's address

    @property
    def queue(self) -> str:
        """A scheduler's job has a queue of its own, as it has cores, GPUs and an end of its own."""
        parts = (HOST, *map(os.environ.get, _SCHEDULERS_JOB), self.cluster)
        return quote("+".join(filter(None, parts)), safe="+")
