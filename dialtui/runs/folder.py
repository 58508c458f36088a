"""A run's folder, the only truth about that run. docs/files.md describes it."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.home import home
from dialtui.locks import is_locked
from dialtui.runs.causes import VANISHED
from dialtui.runs.placement import HOST, SILENCE_SECONDS
from dialtui.runs.tickets import is_waiting
from dialtui.spec.schema import RunSpec
from dialtui.stored import NewerFormatError, read_stored, write_stored

State = Literal["queued", "running", "done", "stopped", "failed", "interrupted", "missing-data"]


@dataclass(frozen=True)
class Status:
    state: State
    step: int = 0
    phase: str = ""  # of a running run: starting, training, validating or testing
    message: str = ""  # why it failed, and what to do
    device: str = ""
    steps_per_second: float | None = None
    seconds_left: float | None = None
    memory_bytes: int | None = None
    host: str = HOST
    heartbeat: float = 0

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


@dataclass(frozen=True)
class Request:
    """What a front end asks of a worker."""

    spec: RunSpec
    fingerprints: dict[str, str]
    saw_test_images: bool
    noisy_labels: int  # in regression, noisy tasks
    training_images: int  # in regression, training tasks
    partial_benchmark: bool = False

    def check_inputs(self, fingerprints: dict[str, str]) -> None:
        if not fingerprints.items() <= self.fingerprints.items():
            raise InputError(
                "The data has changed since this run was launched; launch its "
                "experiment again for a new run on it."
            )


class Run:
    def __init__(self, id: str) -> None:
        self.id = id
        self.path = runs_folder() / id
        self.events_path = self.path / "events.jsonl"
        self.snapshot_path = self.path / "snapshot.json"
        self.checkpoint_path = self.path / "checkpoint.safetensors"
        self.previous_path = self.path / "previous.safetensors"
        self.parent_path = self.path / "parent.safetensors"
        self.provenance_path = self.path / "provenance.json"
        self.result_path = self.path / "result.json"
        self.log_path = self.path / "worker.log"
        self.lease_path = self.path / "lease"
        self.stop_path = self.path / "stop"
        self.yield_path = self.path / "yield"
        self.spec_path = self.path / "spec.json"
        self._status_path = self.path / "status.json"

    def write_request(self, request: Request) -> None:
        write_stored(self.spec_path, vars(request) | {"spec": request.spec.document()})

    def request(self) -> Request:
        stored = read_stored(self.spec_path)
        if stored is None:
            raise InputError(f"Run {self.id} has been deleted; launch its experiment again.")
        del stored["format"]
        try:
            return Request(RunSpec.model_validate(stored.pop("spec")), **stored)
        except (ValueError, TypeError, KeyError):
            raise self.damage(self.spec_path) from None

    def metrics(self) -> dict[str, Any] | None:
        try:
            return atomic.read_json(self.result_path)
        except ValueError:
            raise self.damage(self.result_path) from None

    def damage(self, path: Path) -> InputError:
        return InputError(f"{path} is damaged; `dialtui rm {self.id}` deletes the run.")

    def final_metrics(self) -> dict[str, Any]:
        """Refuses a run whose tested weights are not there to be used."""
        metrics = self.metrics()
        if metrics is None or not self.checkpoint_path.exists():
            raise InputError(f"Run {self.id} is not done; `dialtui resume {self.id}` finishes it.")
        return metrics

    def snapshot(self) -> dict[str, Any]:
        """The latest of the views that are too bulky for events."""
        return atomic.read_json(self.snapshot_path) or {}

    def pinned_start(self) -> dict[str, Any] | None:
        """The provenance of the last start, if there is work of it to go on from."""
        starts = self.starts()
        return starts[-1] if starts and self.checkpoint_path.exists() else None

    def starts(self) -> list[dict[str, Any]]:
        try:
            return atomic.read_json(self.provenance_path)["starts"]
        except (TypeError, ValueError):
            return []

    def slim(self) -> None:
        """Delete what only a resume needs. For a run that is done."""
        for path in (self.previous_path, self.parent_path, self.stop_path, self.yield_path):
            path.unlink(missing_ok=True)

    def delete(self) -> None:
        """Links are not followed, and any file or folder that the user has put there stays."""
        if self.path.is_symlink():
            self.path.unlink()
        if not self.path.is_dir():
            return
        atomic.clear_partials(self.path)
        for path in (
            # In this order, what a kill leaves is a run that is listed, and starts afresh.
            *(self.result_path, self.previous_path, self.checkpoint_path, self.parent_path),
            *(self.events_path, self.snapshot_path, self.provenance_path, self.log_path),
            *(self.stop_path, self.yield_path, self.lease_path, self._status_path),
            self.path / "auxiliary_task.png",
            *filter(Path.is_symlink, self.path.iterdir()),
            self.spec_path,
        ):
            path.unlink(missing_ok=True)
        with suppress(OSError):
            self.path.rmdir()

    def reserve_status(self) -> None:
        """So that there is a file in which to say that the disk is full."""
        if not self._status_path.exists():
            atomic.write_json(self._status_path, asdict(Status("interrupted")), durable=False)

    def write_status(self, status: Status) -> None:
        """For the holder of the lease alone."""
        stamped = asdict(replace(status, host=HOST, heartbeat=time.time()))
        try:
            atomic.write_json(self._status_path, stamped, durable=not status.active)
        except OSError:
            if status.active:
                raise
            # A full disk has no room for a new file, but the old one's block takes a last word.
            with self._status_path.open("r+b") as file:
                file.write(json.dumps(stamped).encode().ljust(self._status_path.stat().st_size))

    def recorded_status(self) -> Status:
        """The worker's last word, which a crash may have outdated."""
        try:
            return Status(**atomic.read_json(self._status_path))
        except (TypeError, ValueError):  # missing or damaged, and so of no authority
            return Status("interrupted")

    def status(self) -> Status:
        # A run that goes back to the queue can slip between the readings of one look.
        status, before = self._look(), None
        while status.state in ("stopped", "interrupted") and status != before:
            status, before = self._look(), status
        return status

    def _look(self) -> Status:
        # A run passes from ticket to lease to files, so they are read in that order.
        waiting, leased = is_waiting(self.id), is_locked(self.lease_path)
        last = self.recorded_status()
        at_rest = Status("done", last.step, device=last.device, host=last.host)
        if self.result_path.exists():
            return at_rest
        # Another host's lock may be out of sight, or outlive that host.
        lives = leased if last.host == HOST else time.time() - last.heartbeat < SILENCE_SECONDS
        if last.state == "running" and lives:
            return last
        if waiting:
            return replace(at_rest, state="queued")
        if self.stop_path.exists():
            return replace(at_rest, state="stopped")
        if last.state in ("stopped", "failed"):
            return last
        message = VANISHED if last.state == "running" else last.message
        return replace(at_rest, state="interrupted", message=message)


def runs_folder() -> Path:
    return home() / "runs"


def refuse_newer(runs: list[Run]) -> None:
    for run in runs:
        try:
            read_stored(run.spec_path)
        except NewerFormatError:
            raise
        except InputError:  # a damaged one may be replaced or deleted
            continue


def stored_runs(prefix: str = "") -> list[Run]:
    """Oldest first."""
    launched = {}
    for folder in runs_folder().glob("*"):
        if folder.name.startswith(prefix):
            with suppress(OSError):  # deleted meanwhile, or not a run
                launched[folder.name] = (folder / "spec.json").stat().st_mtime_ns
    return [Run(id) for id in sorted(launched, key=launched.__getitem__)]
