"""Turns batches of images into features: python -m dialtui.engine.features MODEL DEVICE.

MODEL is a run's id or timm:NAME. Pickled arrays come on standard input, a few typical images
first, and each later one is answered on standard output. It ends when its input does.
"""

import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress

import torch
from torch import Tensor

from dialtui.engine.fewshot.trained import TrainedFeatures
from dialtui.engine.hardware import Hardware, find_device, native_hardware
from dialtui.errors import InputError
from dialtui.runs.folder import Run
from dialtui.spec.methods import TIMM

_PIXELS_AT_ONCE = {"cpu": 250_000, "cuda": 6_000_000}  # what stays in a cache, and fills a GPU


def extractor(model: str, hardware: Hardware, typical: Tensor) -> Callable[[Tensor], Tensor]:
    if not model.startswith(TIMM):
        return TrainedFeatures(Run(model), hardware, typical)
    from dialtui.engine.pretrained import Pretrained  # timm is slow to import

    net = Pretrained(model.removeprefix(TIMM), typical.shape[1]).to(hardware.device)
    at_once = max(1, _PIXELS_AT_ONCE[hardware.device.type] // net.side**2)

    def features(images: Tensor) -> Tensor:
        with hardware.autocast():
            return torch.cat([net(part) for part in images.split(at_once)])

    return features


def serve(model: str, device_name: str) -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not come between the replies
    device = find_device(device_name)
    hardware = native_hardware(device)
    hardware.activate()

    def receive() -> Tensor:
        return torch.from_numpy(pickle.load(sys.stdin.buffer)).to(device)

    features = extractor(model, hardware, receive())
    with torch.no_grad(), suppress(EOFError):
        while True:
            pickle.dump(features(receive()).float().cpu().numpy(), replies)
            replies.flush()


if __name__ == "__main__":
    try:
        serve(*sys.argv[1:])
    except InputError as error:
        sys.exit(str(error))
    except torch.OutOfMemoryError:
        sys.exit("The GPU is out of memory; choose another with --device, or use --device cpu.")
    os._exit(0)  # unloading torch would keep the user waiting
