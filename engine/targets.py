"""From a declaration's "module:name" to the thing itself, be it built in or a plug-in's."""

import importlib.util
import sys
import traceback
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from dialtui.spec.plugins import source_path

_PREFIX = "dialtui_plugin_"


def load_target(target: str) -> Any:
    module = target.partition(":")[0]
    if module.startswith(_PREFIX):
        load_plugin(module.removeprefix(_PREFIX))
    return resolve_name(target)


def load_plugin(digest: str) -> ModuleType:
    name = _PREFIX + digest
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, source_path(digest))
        assert spec is not None and spec.loader is not None
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def plugin_line(error: Exception) -> int | None:
    """The innermost line of a plug-in that the error came through."""
    frames = traceback.walk_tb(error.__traceback__)
    own = [
        line for frame, line in frames if frame.f_globals.get("__name__", "").startswith(_PREFIX)
    ]
    return own[-1] if own else None
