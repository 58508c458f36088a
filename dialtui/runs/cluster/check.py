"""Whether a cluster can take runs: python -m dialtui.runs.cluster.check ADDRESS DEVICE."""

import os
import sys
import tempfile
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from dialtui.errors import InputError
from dialtui.home import home
from dialtui.phrases import first_line
from dialtui.runs.cluster.connection import connect, sizes, working_nodes

_ANSWER_SECONDS = 120


def check(address: str, device: str) -> None:
    connect(address)
    if device == "cuda" and not any(sizes()[1]):
        raise InputError(f"The cluster at {address} has no GPU; use --device cpu or auto.")
    home().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="probe-", dir=home()) as probe:
        asked = {
            node["NodeID"]: ray.remote(_fault)
            .options(
                num_cpus=0,
                scheduling_strategy=NodeAffinitySchedulingStrategy(node["NodeID"], soft=False),
            )
            .remote(probe, version("dialtui"))
            for node in working_nodes()
        }
        names = {node["NodeID"]: node["NodeManagerHostname"] for node in ray.nodes()}
        for id, answer in asked.items():
            try:
                fault = ray.get(answer, timeout=_ANSWER_SECONDS)
            except ray.exceptions.RayError as error:
                fault = f"does not answer ({first_line(error)}); see `ray status`"
            if fault:
                raise InputError(f"Node {names[id]} {fault}.")


def _fault(probe: str, wanted: str) -> str | None:
    """Runs on a node. It is sent by value, and so must use nothing of dialtui's."""
    shared = Path(probe).parent
    try:
        os.listdir(shared)  # renews what an NFS client remembers of the folder
        tempfile.TemporaryFile(dir=probe).close()
    except OSError:
        return f"cannot write to {shared}; set DIALTUI_HOME to a folder that all nodes share"
    try:
        found = version("dialtui")
    except PackageNotFoundError:
        found = None
    return None if found == wanted else f"lacks dialtui {wanted}; start Ray there from its install"


if __name__ == "__main__":
    try:
        check(*sys.argv[1:])
    except InputError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)  # Ray's farewells would follow the last words
    print("true", flush=True)
