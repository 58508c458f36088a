"""Joining a Ray cluster that is already running."""

import logging
import socket
from typing import Any

import ray

from dialtui.errors import InputError
from dialtui.phrases import first_line

_KNOCK_SECONDS = 10


def connect(address: str) -> None:
    try:
        if address != "auto":  # Ray itself would keep trying for minutes
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), _KNOCK_SECONDS).close()
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        raise InputError(
            f"Cannot join Ray at {address} ({first_line(error)}); check that it is running, that "
            "this machine is one of its nodes, and that it has the cluster's token."
        ) from None


def working_nodes() -> list[dict[str, Any]]:
    """The live nodes that take work."""
    return [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]


def sizes() -> tuple[list[int], list[int]]:
    """The CPUs of each of them, and the GPUs."""
    resources = [node["Resources"] for node in working_nodes()]
    return [int(r["CPU"]) for r in resources], [int(r.get("GPU", 0)) for r in resources]
