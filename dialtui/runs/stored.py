"""The format version that every stored run and experiment states."""

from pathlib import Path
from typing import Any

from dialtui import atomic
from dialtui.errors import InputError

FORMAT = 1


def write_stored(path: Path, document: dict[str, Any]) -> None:
    atomic.write_json(path, {"format": FORMAT, **document})


def read_stored(path: Path) -> dict[str, Any] | None:
    try:
        document = atomic.read_json(path)
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}); move it away, and launch again.") from None
    if document and document["format"] > FORMAT:
        raise InputError(
            f"{path} has format {document['format']}, and this dialtui reads up to {FORMAT}; "
            "upgrade dialtui to open it."
        )
    return document
