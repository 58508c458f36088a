"""Where a setting goes in the table, and what its row and column are called."""

from pathlib import Path
from typing import Any

from dialtui.report.protocol import DATA_KEYS
from dialtui.runs.titles import label_title, value_title
from dialtui.spec.experiment import Experiment
from dialtui.spec.schema import RunSpec, belongs_to
from dialtui.spec.settings import flatten

TEST_KEYS = tuple(
    f"tasks.{name}"
    for name in (
        *("family", "file", "context", "test_noise_kind"),
        *("terms", "amplitude", "period", "period_spread", "lengthscale"),
    )
)
# Regression validates on tasks as noisy as those of training, so these change that test too.
VALIDATION_KEYS = (
    *TEST_KEYS,
    *("tasks.noisy_share", "tasks.noise", "tasks.least_noise", "tasks.noise_kind"),
)
_PROBLEM = (*DATA_KEYS, "noise", "eval.ways", "eval.support_noise", "eval.support_noise_kind")


def changes_problem(key: str) -> bool:
    """Whether results under two values of the key answer different questions."""
    return key in _PROBLEM or key in VALIDATION_KEYS or key.startswith("noise.")


def in_effect(spec: RunSpec, keys: tuple[str, ...]) -> tuple[Any, ...]:
    settings = flatten(spec.model_dump(include={key.partition(".")[0] for key in keys}))
    return tuple(settings[key] if spec.has_effect(key) else None for key in keys)


def column_axes(experiment: Experiment, mode: str) -> list[str]:
    """Rows compete with each other, so whatever changes the problem goes across."""
    across = {"benchmark", experiment.layout.columns}
    for axis, groups in experiment.groups.items():
        # Not tasks.noise: the poster compares arms that differ in it.
        for key in (*TEST_KEYS, "tasks.noisy_share"):
            if belongs_to(mode, key) and len({group.get(key) for group in groups.values()}) > 1:
                across.add(axis)
    axes = (axis for axis in (*experiment.groups, *experiment.axes) if axis != "seed")
    return [a for a in axes if a in across or (changes_problem(a) and belongs_to(mode, a))]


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
