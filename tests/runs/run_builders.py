"""Real launches, and the namespaces in which a disk can fill and Ray can start."""

import json
import subprocess

import pytest
from builders import dialtui, set_arguments, wait_until

from dialtui.runs.folder import stored_runs

ENDLESS = {"train.steps": 1_000_000}
REGRESSION = {"mode": "regression", "tasks.count": 200, "tasks.batch": 10, "model.width": 16}


def training_run(step=1):
    return wait_until(lambda: next((r for r in stored_runs() if r.status().step >= step), None))


def states(runs=None):
    return [run.status().state for run in runs or stored_runs()]


def launched(settings, *options, **how):
    """The runs, as --json gives them."""
    ended = dialtui("--json", *set_arguments(settings), *options, **how)
    assert ended.stdout, ended.stderr
    return json.loads(ended.stdout)["runs"]


def namespace(kind, setup, *options):
    """The words that run a command in a new namespace, once `setup` has run there."""
    words = [
        "unshare",
        "--map-root-user",
        f"--{kind}",
        *options,
        "sh",
        "-ec",
        f'{setup}; exec "$@"',
        "-",
    ]
    try:
        subprocess.run([*words, "true"], check=True, capture_output=True, text=True)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"needs a {kind} namespace: {getattr(error, 'stderr', error)}")
    return words
