"""dialtui predict."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from dialtui import atomic
from dialtui.data.tables import csv_text
from dialtui.errors import InputError
from dialtui.headless.console import say
from dialtui.models.curves import predict_curves
from dialtui.models.lookup import finished_run
from dialtui.phrases import counted


def predict(model: str, support: Path, query: Path, csv: Path | None) -> None:
    run = finished_run(model)
    if run.request().spec.mode != "regression":
        raise InputError(f"Run {run.id} is not a regression run; give one that is.")
    _check_output(csv, (support, query))
    curves = predict_curves(run, support, query)
    for note in curves.notes:
        say(note)
    _write(csv, curves.header, curves.rows)


def _check_output(path: Path | None, inputs: Iterable[Path]) -> None:
    if path and path.is_dir():
        raise InputError(f"{path} is a folder; give --csv the name of a file.")
    if path and path.exists() and any(p.exists() and path.samefile(p) for p in inputs):
        raise InputError(f"{path} is an input, and would be lost; give --csv another name.")


def _write(path: Path | None, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    text = csv_text([header, *rows])
    if path is None:
        print(text, end="")
        return
    try:
        atomic.write_bytes(path, text.encode())
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}); give --csv another.") from None
    say(f"Wrote {counted(len(rows), 'row')} to {path}.")
