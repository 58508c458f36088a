"""dialtui audit and dialtui predict."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dialtui.csv_output import csv_text
from dialtui.data.images import Images
from dialtui.errors import InputError
from dialtui.headless.console import say, show, show_table
from dialtui.headless.progress import counting
from dialtui.models import audit as audits
from dialtui.models import classes
from dialtui.models.audit_page import audit_page
from dialtui.models.collection import open_collection, paths_of, training_collection
from dialtui.models.curves import predict_curves
from dialtui.models.extractor import Extractor
from dialtui.models.lookup import finished_run
from dialtui.models.outputs import check_output, write_output
from dialtui.models.queries import open_queries
from dialtui.phrases import counted
from dialtui.runs.folder import Run
from dialtui.spec.methods import TIMM

_SUSPECTS_SHOWN = 10


def audit(
    model: str | None, data: str | None, csv: Path | None, html: Path | None, device: str
) -> audits.Audit:
    if not _names_run(model) and not data:
        raise InputError("Say what to audit: --data DIR, or a run's id for its training data.")
    if csv and html and os.path.realpath(csv) == os.path.realpath(html):
        raise InputError(f"--csv and --html are both {csv}; give each a name of its own.")
    extractor = Extractor.named(model, device)
    with counting() as progress:
        if data:
            collection = open_collection(data, extractor, progress)
        else:
            assert isinstance(extractor.origin, Run)
            collection = training_collection(extractor.origin, progress)
        for path in (csv, html):
            check_output(path, collection.inputs())
        found = audits.Audit.of(collection, extractor, progress)
    for note in collection.notes:
        say(note)
    for line in (found.headline, *found.remarks(), ""):
        show(line)
    rows, root = found.rows(), os.path.join(collection.source.reader.root or "", "")
    show_table(
        ("score", "label", "suggested", "path"),
        (
            (f"{score:.2f}", *labels, path.removeprefix(root))
            for path, *labels, score in rows[:_SUSPECTS_SHOWN]
        ),
    )
    if csv:
        _write(csv, audits.HEADER, rows)
    if html:
        write_output(html, audit_page(found))
        say(f"Wrote {html}.")
    return found


def predict(model: str | None, support: Path, query: Path, csv: Path | None, device: str) -> None:
    check_output(csv, (support, query))
    run = finished_run(model) if model and _names_run(model) else None
    if run and run.request().spec.mode == "regression":
        curves = predict_curves(run, support, query)
        _write(csv, curves.header, curves.rows, curves.notes)
        return
    extractor = Extractor.named(model, device)
    with counting() as progress:
        examples = open_collection(os.path.abspath(support), extractor, progress)
        pack = open_queries(query, examples.images.side, progress)
        queries = Images.of(pack, pack.classes)
        check_output(csv, (*examples.inputs(), *paths_of(queries)))
        found = classes.predict_classes(extractor, examples, queries, progress)
    _write(csv, classes.HEADER, found.rows, [*examples.notes, *pack.notes, *found.notes])


def _names_run(model: str | None) -> bool:
    if model is None or model.startswith(TIMM):
        return False
    if not re.fullmatch("[0-9a-f]+", model):
        raise InputError(
            f"MODEL is a run's id or {TIMM}NAME, not {model!r}; images go after --data, or "
            "--support and --query."
        )
    return True


def _write(
    path: Path | None,
    header: Sequence[str],
    rows: Sequence[Sequence[Any]],
    notes: Sequence[str] = (),
) -> None:
    for note in notes:
        say(note)
    text = csv_text([header, *rows])
    if path is None:
        print(text, end="")
        return
    write_output(path, text)
    say(f"Wrote {counted(len(rows), 'row')} to {path}.")
