"""Times Conv-4 on this machine, for estimates: python -m dialtui.engine.pace DEVICE."""

import json
import sys
import time

import torch

from dialtui.engine.adam import Adam
from dialtui.engine.fewshot.backbones import Backbone
from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.spec.settings import resolve


def seconds_a_pass(hardware: Hardware, images: int, side: int) -> float:
    net = Backbone(resolve({"data.image_size": side}), hardware).to(hardware.device)
    optimiser = Adam(net.parameters()).to(hardware.device)
    batch = torch.randint(256, (images, side, side, 3), device=hardware.device)
    # On a CPU, the process's own clock leaves out whatever else the machine is doing.
    clock = time.perf_counter if hardware.device.type == "cuda" else time.process_time
    times = []
    for _ in range(6):
        started = clock()
        loss = net(batch).mean()
        optimiser.descend(loss, 1e-3)
        loss.item()
        times.append(clock() - started)
    return min(times)


if __name__ == "__main__":
    device = find_device(sys.argv[1])
    hardware = Hardware(device, native_precision(device), threads=1)
    hardware.activate()
    images, side = (100, 84) if device.type == "cuda" else (100, 32)
    fixed, large = seconds_a_pass(hardware, 2, 16), seconds_a_pass(hardware, images, side)
    a_pixel = max(0, large - fixed) / (images * side**2)
    print(json.dumps({"device": device.type, "seconds_a_pass": fixed, "seconds_a_pixel": a_pixel}))
