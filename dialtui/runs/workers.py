"""A worker as whoever starts it sees it: the lease, the process, and what to say if it dies."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.locks import try_lock
from dialtui.processes import module_command
from dialtui.runs import causes
from dialtui.runs.folder import Run, State, Status


def is_wanted(run: Run) -> bool:
    return run.spec_path.exists() and not run.result_path.exists() and not run.stop_path.exists()


def claim(run: Run) -> IO[bytes] | None:
    """The lease, or None while its last worker, here or on another host, is still ending."""
    return None if run.status().state == "running" else try_lock(run.lease_path)


class Worker:
    """Start and settle it under the launch lock."""

    def __init__(self, run: Run, lease: IO[bytes]) -> None:
        self.run, self._lease = run, lease
        self.process: subprocess.Popen[bytes] | None = None
        self._memory_kills = _memory_kills()

    def start(
        self,
        device: str,
        threads: int,
        environment: Mapping[str, str],
        python: str = sys.executable,
        tied: bool = False,  # it stops if this process dies
    ) -> None:
        run = self.run
        atomic.clear_partials(run.path)
        run.yield_path.unlink(missing_ok=True)
        run.write_status(Status("running", run.recorded_status().step, phase="starting"))
        arguments = [run.id, device, threads, *[os.getpid()] * tied]
        with run.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                module_command("dialtui.engine.worker", *arguments, python=python),
                env={**environment, "OMP_NUM_THREADS": str(threads)},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[self._lease.fileno()],  # the run stays leased if this process dies
                start_new_session=True,
            )

    def has_ended(self) -> bool:
        return self.process is None or self.process.poll() is not None

    def settle(self, error: OSError | None = None) -> None:
        """Give the cause where the worker could not, clear up, and free the lease."""
        run = self.run
        with self._lease, suppress(OSError, InputError):
            atomic.clear_partials(run.path)
            if run.result_path.exists():
                run.slim()
            elif run.spec_path.exists():
                last = run.recorded_status()
                if error or last.state == "running":
                    state, message = self._cause(error)
                    run.write_status(replace(last, state=state, message=message, phase=""))

    def _cause(self, error: OSError | None) -> tuple[State, str]:
        if error:
            return "failed", causes.of_system(error, self.run.request().spec)
        if self.process is None:  # another's child, whose exit status is lost
            return "interrupted", causes.VANISHED
        code = self.process.returncode
        if code == -signal.SIGKILL and _memory_kills() > self._memory_kills:
            # The count is the whole machine's, so another process may have been the victim.
            remedy = causes.out_of_memory(self.run.request().spec)
            return "interrupted", f"Killed, probably by the system. {remedy}"
        if code < 0:
            return "interrupted", causes.killed(-code)
        return "failed", f"The worker ended with status {code}; see {self.run.log_path}."


def _memory_kills() -> int:
    """How many processes Linux has killed for lack of memory."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(found[1])
    return 0
