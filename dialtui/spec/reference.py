"""The settings reference, from the schema: python -m dialtui.spec.reference > docs/settings.md"""

import itertools
import json
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from dialtui.spec.methods import BACKBONES, LEARNERS, METHODS, PRETRAINED
from dialtui.spec.problems import bounds
from dialtui.spec.schema import MODE_DEFAULTS, MODE_TABLES
from dialtui.spec.settings import FIELDS

_DECLARED = METHODS | LEARNERS | BACKBONES | {PRETRAINED.title: PRETRAINED}


def reference_page() -> str:
    lines = ["# Settings", "", "`make docs` writes this page from the schema."]
    keys = sorted(FIELDS, key=lambda key: "." in key)
    for section, group in itertools.groupby(keys, lambda key: key.rpartition(".")[0]):
        table = "`[[noise]]`" if section == "noise" else f"`[{section}]`"
        modes = [f", in {mode} mode" for mode, tables in MODE_TABLES.items() if section in tables]
        lines += ["", f"## {table if section else 'Top level'}{''.join(modes)}", ""]
        lines += ["| Key | Default | Accepts | Meaning |", "|---|---|---|---|"]
        lines += [_row(key, FIELDS[key]) for key in group]
    return "\n".join(lines) + "\n"


def _row(key: str, field: FieldInfo) -> str:
    defaults = ["unset" if field.default is None else f"`{json.dumps(field.default)}`"]
    defaults += [
        f"`{json.dumps(declared.defaults[key])}` for {name}"
        for name, declared in _DECLARED.items()
        if key in declared.defaults
    ]
    defaults += [
        f"`{json.dumps(own[key])}` in {mode}" for mode, own in MODE_DEFAULTS.items() if key in own
    ]
    is_choice = get_origin(field.annotation) is Literal
    accepts = ", ".join(get_args(field.annotation)) if is_choice else bounds(field)
    readers = [name for name, d in _DECLARED.items() if key.removeprefix("method.") in d.settings]
    meaning = f"{field.description}" + (f" For {', '.join(readers)}." if readers else "")
    return f"| `{key.rpartition('.')[2]}` | {'; '.join(defaults)} | {accepts} | {meaning} |"


if __name__ == "__main__":
    print(reference_page(), end="")
