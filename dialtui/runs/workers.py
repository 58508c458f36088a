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
from dialtui.runs.placement import HOST
from dialtui.spec.schema import RunSpec


def is_wanted(run: Run) -> bool:
    return run.spec_path.exists() and not run.result_path.exists() and not run.stop_path.exists()


def claim(run: Run) -> IO[bytes] | None:
    """The lease, or None while its last worker, here or on another host, is still ending."""
    return None if run.status().state == "running" else try_lock(run.lease_path)


def clear_up(run: Run) -> None:
    """Under the launch lock: delete what a killed worker has left."""
    with suppress(OSError):
        if run.spec_path.exists() and (lease := claim(run)):
            with lease:
                atomic.clear_partials(run.path)
                if run.result_path.exists():
                    run.slim()


class Worker:
    def __init__(self, run: Run, lease: IO[bytes]) -> None:
        self._run, self._lease = run, lease
        self._memory_kills = _memory_kills()

    def start(
        self,
        device: str,
        threads: int,
        environment: Mapping[str, str],
        python: str = sys.executable,
        tied: bool = False,  # it stops if this process dies
    ) -> None:
        """Under the launch lock."""
        run = self._run
        atomic.clear_partials(run.path)
        run.yield_path.unlink(missing_ok=True)
        run.write_status(Status("running", run.recorded_status().step, phase="starting"))
        arguments = [run.id, device, threads, *[os.getpid()] * tied]
        with run.log_path.open("ab") as log:
            self.process = subprocess.Popen(
                module_command("dialtui.engine.worker", *arguments, python=python),
                env={**environment, "OMP_NUM_THREADS": str(threads), "DIALTUI_HOST": HOST},
                cwd="/",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[self._lease.fileno()],  # the run stays leased if this process dies
                start_new_session=True,
            )

    def settle(self, error: OSError | None = None) -> None:
        """Once it has ended, or failed to start: give the cause if it could not, and let go."""
        run = self._run
        with self._lease, suppress(OSError, InputError):
            last = run.recorded_status()
            is_unexplained = last.state == "running" and last.host == HOST
            if (error or is_unexplained) and not run.result_path.exists():
                state, message = self._cause(error, run.request().spec)
                run.write_status(replace(last, state=state, message=message, phase=""))

    def _cause(self, error: OSError | None, spec: RunSpec) -> tuple[State, str]:
        if error:
            return "failed", causes.of_system(error, spec)
        code = self.process.returncode
        if code == -signal.SIGKILL and _memory_kills() > self._memory_kills:
            # The count is the whole machine's, so another process may have been the victim.
            return "interrupted", f"Killed, probably by the system. {causes.out_of_memory(spec)}"
        if code < 0:
            return "interrupted", causes.killed(-code)
        return "failed", f"The worker ended with status {code}; see {self._run.log_path}."


def _memory_kills() -> int:
    """How many processes Linux has killed for lack of memory."""
    with suppress(OSError):
        if found := re.search(r"^oom_kill (\d+)", Path("/proc/vmstat").read_text(), re.MULTILINE):
            return int(found[1])
    return 0
