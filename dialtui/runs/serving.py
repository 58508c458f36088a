"""The life of a dispatcher: detached, replaced if it is killed, and gone with the last run."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Protocol

from dialtui.locks import try_lock
from dialtui.processes import module_command
from dialtui.runs.placement import Placement, child_environment
from dialtui.runs.tickets import Ticket, dispatcher_lock, launch_lock, queue_folder, waiting_in

POLL_SECONDS = 0.1
REVIEW_SECONDS = 2  # others may have freed memory or a GPU


class Dispatcher(Protocol):
    @property
    def is_busy(self) -> bool: ...

    def has_news(self) -> bool:
        """Whether a run has ended. Called at every poll."""

    def dispatch(self, tickets: list[Ticket]) -> None:
        """Under the launch lock: see to the runs that have ended, and start what fits."""


def ensure_dispatcher(placement: Placement) -> None:
    lock = try_lock(dispatcher_lock(placement.queue))
    if lock is None:
        return
    module = "dialtui.runs.cluster.dispatcher" if placement.cluster else "dialtui.runs.dispatcher"
    address = [placement.cluster] if placement.cluster else []
    # The child inherits the lock, so the queue is never seen without a dispatcher.
    with lock, (queue_folder() / "dispatcher.log").open("ab") as log:
        subprocess.Popen(
            module_command(module, lock.fileno(), placement.queue, *address),
            env=os.environ | child_environment(),
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[lock.fileno()],
            start_new_session=True,
        )


def serve(lock: int, queue: str, make_dispatcher: Callable[[], Dispatcher]) -> None:
    understudy = _understudy(lock)
    try:
        dispatcher, seen, due = make_dispatcher(), 0, 0.0
        while os.fstat(lock).st_nlink:  # or the home has been deleted
            if understudy.poll() is not None:
                understudy = _understudy(lock)
            changed, started = queue_folder().stat().st_mtime_ns, time.monotonic()
            is_due = dispatcher.has_news() or changed != seen or started > due
            # Launches hold this lock too, so none can slip in between looking and leaving.
            # Waiting for it would leave deaths unnoticed, and the heartbeat still.
            if is_due and (turn := try_lock(launch_lock())):
                with turn:
                    tickets = waiting_in(queue)
                    dispatcher.dispatch(tickets)
                    if not tickets and not dispatcher.is_busy:
                        _dismiss(understudy)
                        os.close(lock)
                        return
                # A long queue takes longer to look over, so it is looked over less often.
                seen, due = (
                    changed,
                    started + max(REVIEW_SECONDS, 20 * (time.monotonic() - started)),
                )
            os.utime(lock)
            time.sleep(POLL_SECONDS)
    finally:
        _dismiss(understudy)  # it would only meet the same error


def _understudy(lock: int) -> subprocess.Popen[bytes]:
    """A shell that shares the lock, and becomes this program when its pipe from here closes."""
    command = ["/bin/sh", "-c", 'read _; exec "$@"', "understudy", *sys.orig_argv]
    return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[lock], start_new_session=True)


def _dismiss(understudy: subprocess.Popen[bytes]) -> None:
    understudy.kill()
    understudy.wait()
