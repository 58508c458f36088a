"""A run's id: a digest of what decides its result, and of nothing else."""

import hashlib
import json
from typing import Any

from dialtui.spec.schema import RunSpec
from dialtui.spec.settings import flatten, nest

# Raise it when equal settings and data would give another result, as when a default changes.
# tests/training/test_golden.py tells.
RESULTS_REVISION = 2


def run_id(spec: RunSpec, fingerprints: dict[str, str]) -> str:
    # Without the defaults, a new setting changes no id. Fingerprints stand for the inputs.
    inputs: dict[str, Any] = {"data": True, "noise": True, "tasks": {"file"}, "train": {"parent"}}
    inputs["method"] = {"backbone"} if "weights" in fingerprints else set()
    settings = flatten(spec.model_dump(exclude=inputs, exclude_defaults=True))
    in_effect = nest({key: value for key, value in settings.items() if spec.has_effect(key)})
    return digest([RESULTS_REVISION, in_effect, fingerprints])


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:12]
