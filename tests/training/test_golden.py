"""Tells when stored results have gone stale.

Then raise RESULTS_REVISION. After that, or for a new method or setting, renew the figures:

    PYTHONPATH=tests:tests/regression .venv/bin/python tests/training/test_golden.py
"""

import json
import os
import tempfile
from pathlib import Path

import numpy as np
import pytest
from builders import write_dataset
from engine_builders import CHOICES, PROCESSES, carry_on, every_method_and_process, mode_of, train

from dialtui.runs.identity import RESULTS_REVISION
from dialtui.spec.schema import RunSpec
from dialtui.spec.settings import flatten

GOLDEN = Path(__file__).with_name("golden.json")
DEFAULTS = flatten(RunSpec().model_dump(exclude_none=True))


def first_figures(choice, folder):
    settings = {"data.primary": str(write_dataset(folder)), "noise.ratio": 0.25}
    settings |= {"tasks.noisy_share": 0.5}
    settings |= {"method.inner_steps": 1, "method.test_inner_steps": 1, "train.steps": 4}
    mode = mode_of(choice | settings | {"eval.episodes": 30})
    method = mode.build()
    losses = train(method, 4)["loss/total"].tolist()
    method.settle()
    return np.round([*losses, mode.validate(method.predictor(), carry_on)[0]], 5).tolist()


def name_of(choice):
    return " on ".join(choice.values())


@every_method_and_process
def test_first_figures_are_those_of_this_revision(choice, tmp_path):
    golden = json.loads(GOLDEN.read_text())
    assert golden["revision"] == RESULTS_REVISION
    expected = golden["losses"][name_of(choice)]
    assert first_figures(choice, tmp_path / "images") == pytest.approx(expected, rel=1e-2)


def test_no_default_has_changed():
    """A run's id leaves defaults out, so a changed one would pass old results off as new."""
    assert json.loads(GOLDEN.read_text())["defaults"].items() <= DEFAULTS.items()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["DIALTUI_CACHE"] = scratch
        losses = {
            name_of(c): first_figures(c, Path(scratch, name_of(c))) for c in CHOICES + PROCESSES
        }
    golden = {"revision": RESULTS_REVISION, "losses": losses, "defaults": DEFAULTS}
    GOLDEN.write_text(json.dumps(golden, indent=1) + "\n")
