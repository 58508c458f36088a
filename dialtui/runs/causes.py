"""What a status says of a run that has ended early: the cause, then the remedy."""

import errno
import signal

from dialtui.spec.schema import RunSpec

VANISHED = "Its worker or its machine went down; launch again to resume."
_HEAVY = {"fewshot": "episode.tasks or data.image_size", "regression": "tasks.batch or tasks.count"}


def out_of_memory(spec: RunSpec) -> str:
    return f"Out of memory; launch again with --jobs 1, or lower {_HEAVY[spec.mode]}."


def of_system(error: OSError, spec: RunSpec) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full; free some space, then launch again to resume."
    if error.errno == errno.ENOMEM:
        return out_of_memory(spec)
    return f"{error}; mend that, then launch again to resume."


def killed(number: int) -> str:
    name = next((known.name for known in signal.Signals if known == number), f"signal {number}")
    return f"The worker was ended by {name}; launch again to resume."
