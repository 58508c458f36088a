"""Files that readers see whole or not at all."""

import json
import os
import uuid
from pathlib import Path
from typing import Any


def write_bytes(path: Path, content: bytes, durable: bool = True) -> None:
    """Replace `path`. A file that is rewritten every second need not be `durable`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def clear_partials(folder: Path) -> None:
    """Delete what killed writers left. No other may be at work in the folder."""
    for partial in folder.glob(".*." + "[0-9a-f]" * 32):
        partial.unlink(missing_ok=True)


def write_json(path: Path, document: Any, durable: bool = True) -> None:
    write_bytes(path, json.dumps(document, indent=1).encode(), durable)


def read_json(path: Path) -> Any:
    """The document, or None where there is no file, or a power cut left it empty."""
    try:
        return json.loads(path.read_bytes() or b"null")
    except FileNotFoundError:
        return None
