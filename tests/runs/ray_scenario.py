"""A sweep on two Ray nodes, of which one is killed. test_cluster.py runs it in a namespace.

Its arguments are those of dialtui, and it prints what it saw as JSON.
"""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
from builders import COMMAND, dialtui, wait_until
from faults import processes

from dialtui.runs.folder import Run

ADDRESS = "127.0.0.1:6379"
RAY = str(Path(sys.executable).with_name("ray"))


def start_node(*options):
    common = ["--block", "--disable-usage-stats", "--node-ip-address=127.0.0.1", "--num-gpus=0"]
    small = ["--num-cpus=1", "--object-store-memory=80000000", "--include-log-monitor=false"]
    node = subprocess.Popen([RAY, "start", *common, *small, *options], stdout=subprocess.PIPE)
    assert any(b"Ray runtime started" in line for line in node.stdout)
    return psutil.Process(node.pid)


def checkpointed_run_on(node):
    on_node = node.children(recursive=True)
    runs = [Run(worker.cmdline()[4]) for worker in processes("worker") if worker in on_node]
    return next((run for run in runs if run.checkpoint_path.exists()), None)


def refusal(*before, **environment):
    command = [*before, *COMMAND, "--json", f"--cluster={ADDRESS}", *sys.argv[1:]]
    ended = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    return [ended.returncode, ended.stderr]


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    seen = {"no cluster": refusal()}
    subprocess.run([RAY, "get-auth-token", "--generate"], check=True, capture_output=True)
    start_node("--head", "--port=6379", "--include-dashboard=false")
    second = start_node(f"--address={ADDRESS}", "--dashboard-agent-listen-port=0")

    seen["wrong token"] = refusal(RAY_AUTH_TOKEN="wrong")
    private = 'mkdir -p "$DIALTUI_HOME"; mount -t tmpfs tmpfs "$DIALTUI_HOME"; exec "$@"'
    seen["unshared home"] = refusal("unshare", "--mount", "sh", "-ec", private, "-")

    launch = dialtui("--detach", f"--cluster={ADDRESS}", *sys.argv[1:])
    assert launch.returncode == 0, launch.stderr
    victim = wait_until(lambda: checkpointed_run_on(second), seconds=300)
    doomed = [second, *second.children(recursive=True)]
    for act in (psutil.Process.suspend, psutil.Process.kill):
        for process in doomed:
            with suppress(psutil.NoSuchProcess):
                act(process)
    seen["table"] = dialtui("attach", launch.stdout.strip()).stdout
    seen["victim"] = victim.id
    wait_until(lambda: not processes())
    print(json.dumps(seen))


if __name__ == "__main__":
    main()
