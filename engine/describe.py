"""What a plug-in declares, for front ends: python -m dialtui.engine.describe DIGEST."""

import ast
import inspect
import json
import re
import sys
from typing import Any

from dialtui.engine.contract import Method
from dialtui.engine.fewshot.cleansing import Cleansing
from dialtui.engine.plugin import Entry
from dialtui.engine.targets import load_plugin, plugin_line
from dialtui.errors import InputError
from dialtui.spec import method_table
from dialtui.spec.methods import BACKBONES, METHODS
from dialtui.spec.plugins import BOUNDS, source_path

_TAKEN = {"methods": list(METHODS), "backbones": list(BACKBONES)}


def describe(digest: str) -> dict[str, Any]:
    module = load_plugin(digest)
    shared = _built_in_settings_named(source_path(digest).read_bytes())
    found: dict[str, Any] = {"methods": {}, "backbones": {}, "settings": {}}
    for attribute, declared in vars(module).items():
        entry = getattr(declared, "__dict__", {}).get("plugin_entry")
        if not isinstance(entry, Entry):
            continue
        if not re.fullmatch(r"[a-z][a-z0-9_-]*", entry.name):
            raise InputError(f"{entry.name!r} will not do as a name; use a-z, 0-9, - and _.")
        if entry.name in (*_TAKEN[entry.kind], *found[entry.kind]):
            raise InputError(f"the name {entry.name} is taken; choose another.")
        settings = entry.settings.model_json_schema()["properties"]
        decorators = entry.settings.__pydantic_decorators__
        if decorators.model_validators or len(decorators.field_validators) > 1:  # Settings has one
            raise InputError("the form cannot run validators; use ge, gt, le, lt or a Literal.")
        for name, field in settings.items():
            _check_setting(name, field, found["settings"].setdefault(name, field))
        found[entry.kind][entry.name] = {
            "title": entry.title,
            "target": f"{module.__name__}:{attribute}",
            "settings": [*settings, *shared],
            "base": _base(declared) if entry.kind == "methods" else None,
        }
    if not found["methods"] and not found["backbones"]:
        raise InputError("it declares nothing; put @method(NAME) or @backbone(NAME) on something.")
    return found


def _built_in_settings_named(source: bytes) -> list[str]:
    """A setting that the code may read has to tell its runs apart."""
    nodes = list(ast.walk(ast.parse(source)))
    words = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    texts = {node.value for node in nodes if isinstance(node, ast.Constant)}
    return [name for name in method_table.Method.model_fields if name in words or name in texts]


def _check_setting(name: str, field: dict[str, Any], first: dict[str, Any]) -> None:
    if hasattr(method_table.Method(), name) or field != first:
        raise InputError(f"the setting {name} is taken; choose another name.")
    if unknown := field.keys() - {"type", "default", "title", "description", "enum", *BOUNDS}:
        raise InputError(f"the form cannot check {name}'s {min(unknown)}; use ge, gt, le or lt.")
    if "default" not in field or field.get("type") not in (
        "integer",
        "number",
        "boolean",
        "string",
    ):
        raise InputError(f"the setting {name} must be a number, a bool or text, with a default.")


def _base(declared: Any) -> str:
    """The built-in method whose settings it shares."""
    if not (inspect.isclass(declared) and issubclass(declared, Method)):
        raise InputError(f"{declared.__name__} must be a subclass of Episodic, or of a method.")
    if inspect.isabstract(declared):
        raise InputError(f"{declared.__name__} needs a step(self, batch).")
    built_in = {method.target: name for name, method in METHODS.items()}
    ancestors = (f"{kind.__module__}:{kind.__name__}" for kind in declared.__mro__)
    nearest = next(filter(None, map(built_in.get, ancestors)), None)
    return nearest or ("spl" if issubclass(declared, Cleansing) else "plain")


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, SyntaxError):
        return f"line {error.lineno}: {error.msg}."
    place = f"line {line}: " if (line := plugin_line(error)) else ""
    return f"{place}{type(error).__name__}: {' '.join(str(error).split())}"


if __name__ == "__main__":
    try:
        print("\n" + json.dumps(describe(sys.argv[1])))
    except Exception as error:
        sys.exit(_cause(error))
