"""Every stored run. A folder is read again only if it has changed, or its run is under way."""

import os
from collections import Counter
from contextlib import suppress

from dialtui.runs.folder import runs_folder
from dialtui.runs.tickets import queue_folder
from dialtui.ui.runs.record import Record


class Ledger:
    def __init__(self) -> None:
        self.records: dict[str, Record] | None = None  # until the first survey
        self.active: dict[str, int] = {}  # state -> runs
        self.busy_device = ""
        self.revision = 0  # rises when a run comes, goes or changes its state
        self.requests = 0  # raise it to have a survey made soon

    def done(self) -> set[str]:
        return {id for id, state in _states(self.records or {}).items() if state == "done"}

    def survey(self) -> None:
        """For a background thread. Readers see the old records or the new, never a mixture."""
        known, records = self.records or {}, {}
        waiting = {path.stem for path in queue_folder().glob("*.json")}
        with suppress(OSError), os.scandir(runs_folder()) as folders:
            for folder in folders:
                with suppress(OSError):  # deleted meanwhile, or not yet a run
                    record = known.get(folder.name)
                    if not record or record.id in waiting or _is_stale(record, folder):
                        record = _read(folder, record)
                    records[record.id] = record
        statuses = [record.status for record in records.values()]
        states = Counter(status.state for status in statuses)
        self.active = {state: states[state] for state in ("running", "queued") if states[state]}
        self.busy_device = next((s.device for s in statuses if s.state == "running"), "")
        is_news = self.records is None or _states(records) != _states(known)
        self.records = records
        self.revision += is_news


def _is_stale(record: Record, folder: os.DirEntry[str]) -> bool:
    return record.status.active or folder.stat().st_mtime_ns != record.changed


def _read(folder: os.DirEntry[str], before: Record | None) -> Record:
    changed = folder.stat().st_mtime_ns
    launched = os.stat(f"{folder.path}/spec.json").st_mtime
    is_done = os.path.exists(f"{folder.path}/result.json")
    record = Record(folder.name, launched, changed, is_done)
    if before and before.status.active and not is_done and "facts" in vars(before):
        record.facts = before.facts
    return record


def _states(records: dict[str, Record]) -> dict[str, str]:
    return {id: record.status.state for id, record in records.items()}
