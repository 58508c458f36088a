"""The user's list of datasets: where each name's files are."""

from pathlib import Path
from typing import NamedTuple

from dialtui.home import home
from dialtui.stored import changing_record, read_record


class Added(NamedTuple):
    path: Path
    split_classes: bool = False  # pool the files' own splits, and divide the classes anew


def added_datasets() -> dict[str, Added]:
    return {
        name: Added(Path(entry["path"]), entry["split_classes"])
        for name, entry in read_record(_list()).items()
    }


def remember(name: str, added: Added) -> None:
    with changing_record(_list()) as entries:
        entries[name] = {"path": str(added.path), "split_classes": added.split_classes}


def forget(name: str) -> None:
    with changing_record(_list()) as entries:
        entries.pop(name, None)


def _list() -> Path:
    return home() / "datasets.json"
