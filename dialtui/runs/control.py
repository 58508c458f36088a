"""What a front end can do to runs: launch, stop and delete them. Launching again resumes."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.locks import is_locked, locked
from dialtui.processes import usable_cores
from dialtui.runs import history
from dialtui.runs.devices import resolved_devices
from dialtui.runs.folder import Request, Run, refuse_newer
from dialtui.runs.footprint import memory_needed
from dialtui.runs.forks import inherit
from dialtui.runs.placement import Placement
from dialtui.runs.plan import Plan
from dialtui.runs.serving import ensure_dispatcher
from dialtui.runs.tickets import (
    Ticket,
    dispatcher_lock,
    launch_lock,
    queue_folder,
    read_ticket,
    ticket_path,
    waiting_in,
)


def launch(plan: Plan, placement: Placement) -> None:
    """Queue each run that is neither done nor under way. The queue outlives the caller."""
    devices = resolved_devices(placement)
    with locked(launch_lock()):
        refuse_newer(plan.runs)
        history.record(plan)
        wanted = [(e.run, e.request) for e in plan.distinct if e.run and e.request]
        _queue(wanted, placement, devices)


def resume(runs: list[Run], placement: Placement) -> None:
    """Launch stored runs together, as a sweep: one by one, each would claim the whole machine."""
    devices = resolved_devices(placement)
    with locked(launch_lock()):
        _queue([(run, run.request()) for run in runs], placement, devices)


def stop(runs: Iterable[Run]) -> None:
    """Ask workers to checkpoint and end, and take waiting runs off the queue."""
    if not (runs := list(runs)):
        return
    with locked(launch_lock()):
        for run in runs:
            if run.status().active:
                run.stop_path.touch()
            ticket_path(run.id).unlink(missing_ok=True)


def remove(runs: list[Run]) -> None:
    """Delete run folders, or none of them if any is under way or of a newer format."""
    with locked(launch_lock()):
        refuse_newer(runs)
        for run in runs:
            if not re.fullmatch(r"[\w-]+", run.id):
                raise InputError(f"{run.id!r} is not a run's id, so nothing was deleted.")
            if run.status().active:
                raise InputError(f"Run {run.id} is under way; stop it first.")
        for run in runs:
            ticket_path(run.id).unlink(missing_ok=True)
            run.delete()


def _queue(
    wanted: list[tuple[Run, Request]], placement: Placement, devices: tuple[str, ...]
) -> None:
    _clear_remains(placement.queue)
    # All the folders come before any ticket, so that an error here starts nothing.
    due = [(run, request) for run, request in wanted if _is_due(run)]
    for run, request in due:
        inherit(run, request)
        run.write_request(request)  # the same data may now lie elsewhere
        run.reserve_status()
    for run, request in due:
        _ticket(run, request, placement, devices, len(wanted)).write()
        run.stop_path.unlink(missing_ok=True)
    if due:
        ensure_dispatcher(placement)


def _clear_remains(queue: str) -> None:
    for folder in (queue_folder(), history.experiments_folder()):
        atomic.clear_partials(folder)
    if not is_locked(dispatcher_lock(queue)):
        # Left when the machine went down. Those runs read interrupted, and must not start unasked.
        for stale in waiting_in(queue):
            ticket_path(stale.run).unlink(missing_ok=True)


def _is_due(run: Run) -> bool:
    state = run.status().state
    return state != "done" and (state != "running" or run.stop_path.exists())


def _ticket(
    run: Run, request: Request, placement: Placement, devices: tuple[str, ...], width: int
) -> Ticket:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    threads = int(asked) if asked.isdecimal() else None
    pinned = run.pinned_start()
    if pinned and pinned["device"] == "cpu" and placement.devices[0] in ("auto", "cpu"):
        most = pinned["threads"] if placement.cluster else max(threads or 1, usable_cores())
        devices, threads = ("cpu",), min(pinned["threads"], most)
    ticket = Ticket(
        run.id,
        devices,
        placement.jobs,
        alone=width == 1 or request.spec.train.parent is not None,
        width=width,
        memory=memory_needed(request.spec),
        threads=threads,
        queue=placement.queue,
    )
    earlier = read_ticket(run.id)
    return replace(ticket, issued=earlier.issued) if earlier else ticket
