"""Experiments as TOML files: those that ship, and the user's own."""

import os
from pathlib import Path

import tomli
import tomli_w

from dialtui import atomic, presets
from dialtui.errors import InputError
from dialtui.phrases import nearest
from dialtui.spec.experiment import Experiment

MOST_BYTES = 1_000_000


def shipped_presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(presets.__file__).parent.glob("*.toml"))}


def load_preset(name_or_file: str) -> Experiment:
    shipped = shipped_presets()
    path = shipped.get(name_or_file.lower(), Path(os.path.expanduser(name_or_file)))
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(
            f"Cannot read the preset {name_or_file} ({error.strerror}); give a TOML file, or "
            f"a name from `dialtui presets` such as {nearest(name_or_file, shipped)}."
        ) from None
    if len(content) > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES:,} bytes for a preset.")
    try:
        document = tomli.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML; mend this: {error}.") from None
    return Experiment.from_document(document, path.stem, path.parent)


def save_preset(experiment: Experiment, path: Path) -> None:
    atomic.write_bytes(path, tomli_w.dumps(experiment.document()).encode())
