"""Runs' series in forms that other tools read."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from dialtui.csv_output import csv_text
from dialtui.errors import InputError
from dialtui.runs.events import EventReader, Series
from dialtui.runs.folder import Run
from dialtui.runs.plan import Plan

_SUFFIX = ".dialtui"


def write_csv(plan: Plan, file: TextIO) -> None:
    """A row for each value. One that is not finite is left empty."""
    file.write("run,title,series,step,value\n")
    for run, title, curves in _curves(plan):
        for name, series in sorted(curves.items()):
            names = csv_text([[run.id, title, name]]).rstrip("\n")
            file.writelines(
                f"{names},{step},{'' if math.isnan(value) else value}\n"
                for step, value in zip(series.steps, series.values, strict=True)
            )


def write_tensorboard(plan: Plan, root: Path) -> None:
    """A folder for each run. An earlier export there is replaced."""
    try:
        from tensorboard.compat.proto.event_pb2 import Event
        from tensorboard.compat.proto.summary_pb2 import Summary
        from tensorboard.summary.writer.event_file_writer import EventFileWriter
    except ImportError:
        raise InputError("Event files need TensorBoard; pip install tensorboard.") from None
    for run, title, curves in _curves(plan):
        by_step = defaultdict(list)
        for name, series in curves.items():
            for step, value in zip(series.steps, series.values, strict=True):
                by_step[step].append(Summary.Value(tag=name, simple_value=value))
        folder = root.absolute() / (re.sub(r"[^\w=+.]+", "-", title)[:80] + f"-{run.id}")
        for earlier in folder.glob(f"events.out.tfevents.*{_SUFFIX}"):
            earlier.unlink()
        clock = run.events_path.stat().st_mtime  # steps have no times of their own
        writer = EventFileWriter(str(folder), max_queue_size=1000, filename_suffix=_SUFFIX)
        for step, values in sorted(by_step.items()):
            writer.add_event(Event(wall_time=clock, step=step, summary=Summary(value=values)))
        writer.close()


def _curves(plan: Plan) -> Iterator[tuple[Run, str, dict[str, Series]]]:
    for run, entry in zip(plan.runs, plan.distinct, strict=True):
        reader = EventReader(run.events_path)
        if reader.poll():
            yield run, entry.title, reader.series
