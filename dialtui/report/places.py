"""Where a setting goes in the table, and what its row and column are called."""

from pathlib import Path
from typing import Any

from dialtui.report.protocol import DATA_KEYS
from dialtui.runs.titles import label_title, value_title
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec

_PROBLEM = (*DATA_KEYS, "noise", "eval.ways", "eval.support_noise", "eval.support_noise_kind")


def changes_problem(key: str) -> bool:
    """Whether accuracies under two values of the key answer different questions."""
    return key in _PROBLEM or key.startswith("noise.")


def column_axes(experiment: Experiment) -> list[str]:
    """Rows compete with each other, so whatever changes the problem goes across."""
    across = ("benchmark", experiment.layout.columns)
    axes = (axis for axis in (*experiment.groups, *experiment.axes) if axis != "seed")
    return [axis for axis in axes if axis in across or changes_problem(axis)]


def shown_labels(
    labels: dict[str, Any], spec: RunSpec, named_after_data: set[str]
) -> dict[str, Any]:
    """The labels, with the data's own name for groups that were named after other data."""
    datasets = filter(None, (spec.data.primary, spec.data.test))
    name = " to ".join(Path(dataset).name for dataset in datasets)
    shown = labels | dict.fromkeys(named_after_data, name)
    if named_after_data - {"benchmark"} and spec.method.uses_auxiliary:
        pairing = f"{name} + {value_title(spec.data.auxiliary)}"
        shown |= dict.fromkeys(named_after_data - {"benchmark"}, pairing)
    return shown


def column_title(shown: dict[str, Any], axes: list[str]) -> str:
    named = "benchmark" in axes  # which already says what the data is
    return ", ".join(label_title(a, shown[a]) for a in axes if not (named and a in DATA_KEYS))
