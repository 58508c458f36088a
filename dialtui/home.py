"""Where the program stores things."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """Runs, experiments and the queue."""
    return _chosen("DIALTUI_HOME") or platformdirs.user_data_path("dialtui")


def cache() -> Path:
    """Decoded images, which can always be made again."""
    if chosen := _chosen("DIALTUI_CACHE"):
        return chosen
    if chosen := _chosen("DIALTUI_HOME"):
        return chosen / "cache"
    return platformdirs.user_cache_path("dialtui")


def _chosen(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser().resolve() if value else None
