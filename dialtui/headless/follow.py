"""Watching runs until none is left going."""

import time
from statistics import fmean

from dialtui.headless.interrupts import Interrupts
from dialtui.headless.progress import Display, display
from dialtui.phrases import duration
from dialtui.runs.folder import Run, Status
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.runs.scores import summary

POLL_SECONDS, SLOWEST_POLL_SECONDS = 0.1, 5


def wait(runs: list[Run]) -> None:
    for run in runs:
        while run.status().active:
            time.sleep(POLL_SECONDS)


def follow(plan: Plan, interrupts: Interrupts | None = None) -> None:
    entries = {entry.run.id: entry for entry in plan.distinct if entry.run}
    going, total = dict(entries), len(entries)
    with display() as shown:
        while going and not (interrupts and interrupts.heard):
            started, running = time.monotonic(), []
            for id, entry in list(going.items()):
                status = entry.status()
                if status.state == "running":
                    running.append((entry, status))
                    steps = entry.spec.train.steps
                    shown.update(id, entry.title, status.step, steps, _detail(status, steps))
                elif not status.active:
                    del going[id]
                    shown.finish(id, _last_word(entry, status))
            # One that has ended may since have been resumed from elsewhere.
            going = going or {id: entry for id, entry in entries.items() if entry.status().active}
            if going and (total > 1 or not running):
                _show_all(shown, total, list(going.values()), running)
            elif total == 1:
                shown.finish("all")
            if going:  # a long sweep takes longer to look over, so it is looked over less often
                time.sleep(
                    min(max(POLL_SECONDS, 20 * (time.monotonic() - started)), SLOWEST_POLL_SECONDS)
                )


def _detail(status: Status, steps: int) -> str:
    parts = [f"step {status.step:,}/{steps:,}"]
    if status.phase != "training":
        parts.append(status.phase)
    elif status.steps_per_second:
        parts.append(f"{status.steps_per_second:.1f}/s")
    if status.seconds_left is not None and status.step < steps:
        parts.append(f"{duration(status.seconds_left)} left")
    return ", ".join(parts)


def _show_all(
    shown: Display, total: int, going: list[PlannedRun], running: list[tuple[PlannedRun, Status]]
) -> None:
    detail = f"{total - len(going)} of {total} ended" + ("" if running else ", queued")
    paces = [
        status.seconds_left / (entry.spec.train.steps - status.step)
        for entry, status in running
        if status.seconds_left and status.step < entry.spec.train.steps
    ]
    if paces:
        steps = sum(e.spec.train.steps for e in going) - sum(s.step for _, s in running)
        detail += f", about {duration(steps * fmean(paces) / len(running))} left"
    shown.update("all", "Runs", total - len(going), total, detail)


def _last_word(entry: PlannedRun, status: Status) -> str:
    assert entry.run is not None
    metrics = entry.run.metrics()
    outcome = (
        summary(entry.spec, metrics) if metrics else f"at step {status.step:,}. {status.message}"
    )
    return f"{entry.title} ({entry.run.id}): {status.state}, {outcome}".rstrip()
