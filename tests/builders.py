"""Small real things for tests: image folders, specs, modes and commands."""

import json
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from dialtui.data.library import Library
from dialtui.spec.experiment import Experiment

COMMAND = [str(Path(sys.executable).with_name("dialtui"))]
TINY = {
    "method.filters": 8,
    "train.steps": 6,
    "episode.tasks": 2,
    "eval.episodes": 8,
    "eval.queries": 3,
}


def picture(name, number=0, side=16):
    """Noise around a colour that the class's name decides."""
    colour = np.random.default_rng(zlib.crc32(name.encode())).uniform(40, 215, 3)
    noise = np.random.default_rng([zlib.crc32(name.encode()), number]).normal(
        0, 20, (side, side, 3)
    )
    return Image.fromarray((colour + noise).clip(0, 255).astype(np.uint8))


def write_class(folder, images=8, side=16):
    folder.mkdir(parents=True)
    for number in range(images):
        picture(folder.name, number, side).save(folder / f"{number}.png")


def write_dataset(root, classes=(6, 5, 5), images=8, side=16):
    for split, count in zip(("train", "val", "test"), classes, strict=True):
        for number in range(count):
            write_class(root / split / f"{split}{number}", images, side)
    return root


def experiment(settings=None):
    made = Experiment()
    for key, value in (TINY | (settings or {})).items():
        made = made.set(key, value)
    return made


def spec_and_inputs(settings=None):
    spec = experiment(settings).cells()[0].spec
    inputs = Library().inputs(spec)
    return inputs.complete(spec), inputs


def set_arguments(settings=None):
    return [f"--set={key}={json.dumps(value)}" for key, value in (TINY | (settings or {})).items()]


def dialtui(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        timeout=300,
        **options,
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value
