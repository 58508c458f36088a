"""A real Ray, in a namespace that has only loopback: it probes outside addresses as it starts."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from builders import dialtui, set_arguments
from faults import curves
from run_builders import namespace

from dialtui.runs.folder import Run, stored_runs

SWEEP = [*set_arguments({"train.steps": 300, "noise.ratio": 0.2}), "--sweep=seed=0,1"]
RAY_SETTINGS = {
    "RAY_AUTH_MODE": "token",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_enable_worker_prestart": "0",
    "RAY_health_check_period_ms": "1000",
    "RAY_NUM_REDIS_GET_RETRIES": "2",
}


def results():
    return {r.id: (r.metrics() | {"train_seconds": 0}, curves(r)) for r in stored_runs()}


def test_a_sweep_that_loses_a_node_gives_the_local_table(tmp_path, monkeypatch):
    # When the first process of a pid namespace ends, all the rest do.
    options = ("--pid", "--fork", "--mount-proc", "--kill-child")
    inside = namespace("net", "ip link set lo up", *options)
    # With this file, Ray does not ask the clouds' metadata addresses where it is.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # for the names of sockets
        own = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        environment = (
            own
            | RAY_SETTINGS
            | {
                "HOME": str(tmp_path),
                "RAY_TMPDIR": short,
                "PYTHONPATH": os.pathsep.join(sys.path),
                "DIALTUI_CHECKPOINT_SECONDS": "0.1",
            }
        )
        scenario = [sys.executable, Path(__file__).with_name("ray_scenario.py"), *SWEEP]
        ended = subprocess.run(
            [*inside, *scenario], env=environment, capture_output=True, text=True, timeout=900
        )
    assert ended.returncode == 0, ended.stderr
    seen, on_ray = json.loads(ended.stdout), results()
    for case, words in (
        ("no cluster", "Cannot join Ray at 127.0.0.1:6379"),
        ("wrong token", "has the cluster's token"),
        ("unshared home", "set DIALTUI_HOME to a folder that all nodes share"),
    ):
        status, said = seen[case]
        assert (status, said.count("\n")) == (2, 1) and words in said, said
    victim = Run(seen["victim"])
    marks = [json.loads(line) for line in victim.events_path.open() if "resume" in line]
    assert len(victim.starts()) == 2 and marks[0]["resume"] > 0

    monkeypatch.setenv("DIALTUI_HOME", str(tmp_path / "local"))
    assert dialtui("--headless", "--device=cpu", *SWEEP).stdout == seen["table"]
    assert results() == on_ray and len(on_ray) == 2
