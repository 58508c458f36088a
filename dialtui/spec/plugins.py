"""Plug-ins as the front end knows them: a stored copy of the file, and what it declares.

A plug-in is code, and imports torch. So it runs only where a user names its file, and only in an
engine process. Settings refer to it by the digest of its source.
"""

import functools
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, create_model

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.home import home
from dialtui.processes import ask_module
from dialtui.spec.methods import METHODS, Declaration, MethodDeclaration
from dialtui.spec.section import Section
from dialtui.stored import read_stored, write_stored

MOST_BYTES = 1_000_000
PLUGINS = "method.plugins"
_TYPES = {"integer": int, "number": float, "boolean": bool, "string": str}
BOUNDS = {"minimum": "ge", "maximum": "le", "exclusiveMinimum": "gt", "exclusiveMaximum": "lt"}


@dataclass(frozen=True)
class Plugin:
    digest: str
    methods: dict[str, MethodDeclaration]
    backbones: dict[str, Declaration]
    settings: type[Section]  # its own keys of [method]

    @property
    def names(self) -> list[str]:
        return [*self.methods, *self.backbones]

    def offers(self, key: str) -> Mapping[str, Declaration]:
        """Its values for method.name or method.backbone."""
        return self.methods if key == "name" else self.backbones

    def settings_from(self, table: Mapping[str, Any]) -> dict[str, Any]:
        """Its own keys, checked, and with their defaults."""
        own = {name: table[name] for name in self.settings.model_fields if name in table}
        return self.settings.model_validate(own).model_dump()


def source_path(digest: str) -> Path:
    return home() / "plugins" / f"{digest}.py"


def add_plugin(path: Path) -> Plugin:
    """Copy the file and, the first time that this source is seen, have it described."""
    try:
        with path.expanduser().open("rb") as file:
            source = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the plug-in {path} ({error.strerror}).") from None
    if len(source) > MOST_BYTES:
        raise InputError(f"{path} is over the limit of {MOST_BYTES:,} bytes for a plug-in.")
    digest = hashlib.sha256(source).hexdigest()[:12]
    copy = source_path(digest)
    if not (copy.exists() and copy.with_suffix(".json").exists()):
        atomic.write_bytes(copy, source)
        try:
            write_stored(copy.with_suffix(".json"), ask_module("dialtui.engine.describe", digest))
        except InputError as error:
            copy.unlink(missing_ok=True)
            raise InputError(f"Cannot load the plug-in {path}: {error}") from None
    return stored_plugin(digest)


def is_stored(digest: str) -> bool:
    is_digest = re.fullmatch(r"[0-9a-f]{12}", digest)
    return bool(is_digest) and source_path(digest).with_suffix(".json").exists()


def stored_plugin(digest: str) -> Plugin:
    if not is_stored(digest):
        raise InputError(f"The plug-in {digest} is not here; name its file with --plugin.", PLUGINS)
    return _read(source_path(digest))


@functools.cache
def _read(source: Path) -> Plugin:
    stored = read_stored(source.with_suffix(".json"))
    assert stored is not None
    fields: dict[str, Any] = {name: _field(schema) for name, schema in stored["settings"].items()}
    methods = {}
    for name, own in stored["methods"].items():
        base = METHODS.get(own["base"], MethodDeclaration(title="", target=""))
        methods[name] = replace(
            base,
            title=own["title"],
            target=own["target"],
            settings=(*base.settings, *own["settings"]),
        )
    backbones = {
        name: Declaration(title=name, target=own["target"], settings=tuple(own["settings"]))
        for name, own in stored["backbones"].items()
    }
    return Plugin(source.stem, methods, backbones, create_model("Own", __base__=Section, **fields))


def _field(schema: dict[str, Any]) -> tuple[Any, Any]:
    """From its JSON Schema."""
    kind = Literal[*schema["enum"]] if "enum" in schema else _TYPES[schema["type"]]
    bounds: dict[str, Any] = {ours: schema[its] for its, ours in BOUNDS.items() if its in schema}
    return kind, Field(schema["default"], description=schema.get("description", ""), **bounds)
