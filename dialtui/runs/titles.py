"""Short names for runs and rows."""

import json
from typing import Any

from dialtui.spec.methods import LEARNERS
from dialtui.spec.schema import RunSpec

_SYMBOLS = {
    "method.name": "method",
    "method.alpha1": "α1",
    "method.alpha2": "α2",
    "method.gamma": "γ",
    "model.name": "model",
    "curriculum.order": "order",
    "tasks.noisy_share": "noisy share",
}


NAMED_IN_TITLE = ("mode", "method.name", "method.learner", "model.name", "curriculum.order")


def data_title(spec: RunSpec) -> str:
    if spec.mode == "regression":
        return spec.tasks.file or spec.tasks.family
    return spec.data.primary


def method_title(spec: RunSpec) -> str:
    if spec.mode == "regression":
        order = spec.curriculum.order
        return spec.model.name.upper() + ("" if order == "none" else f" {order}")
    method, learner = spec.method, LEARNERS[spec.method.learner].title
    title = method.declaration.title + ("" if method.learner == "protonet" else f" on {learner}")
    # A pretrained model may have seen the test classes, so wherever the run is named, that is said.
    return (learner if method.name == "plain" else title) + " (pretrained)" * method.is_pretrained


def axis_title(axis: str) -> str:
    return _SYMBOLS.get(axis, axis.removeprefix("method."))


def value_title(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def label_title(axis: str, value: Any) -> str:
    """'γ=0.3', or a group's name alone."""
    is_group = "." not in axis and axis not in RunSpec.model_fields
    return value_title(value) if is_group else f"{axis_title(axis)}={value_title(value)}"


def describe(spec: RunSpec, labels: dict[str, Any]) -> str:
    """'DIAL, γ=0.3, seed=1'"""
    swept = [
        label_title(axis, value)
        for axis, value in sorted(labels.items(), key=lambda label: label[0] == "seed")
        if axis not in NAMED_IN_TITLE and _tells_apart(spec, axis, value)
    ]
    return ", ".join([method_title(spec), *swept])


def _tells_apart(spec: RunSpec, axis: str, value: Any) -> bool:
    if spec.mode == "fewshot" and value == spec.method.name:
        return False
    # An axis of groups may be named after a table of the other mode, such as "model".
    return spec.has_effect(axis) or (isinstance(value, str) and "." not in axis)
