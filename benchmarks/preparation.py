"""Time and memory of preparing a folder of images, and one of ten times as many.

Run it on a quiet machine. It exits with 1 if a target is missed.
"""

import argparse
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from PIL import Image

from dialtui.data.pack import open_pack
from dialtui.data.source import find_source
from dialtui.processes import usable_cores

IMAGES_A_CLASS = 600
REOPENINGS = 5
BUSY_SHARE = 0.75  # of the cores, on average; starting up and listing files take one


class Figures(NamedTuple):
    seconds: float
    cores: float
    reports: int
    reopen_seconds: float
    megabytes: float


def write_images(root: Path, count: int, side: int) -> None:
    """One class of real files, and hard links to them for the others."""
    random = np.random.default_rng(0)
    for number in range(count):
        label, place = divmod(number, IMAGES_A_CLASS)
        file = root / f"class{label}" / f"{place}.png"
        if place == 0:
            file.parent.mkdir(parents=True)
        if label == 0:
            Image.fromarray(random.integers(0, 256, (side, side, 3), np.uint8)).save(file)
        else:
            file.hardlink_to(root / "class0" / file.name)


def processor_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def time_opening(folder: str) -> None:
    """Runs in a process of its own, so that its memory can be told from the benchmark's."""
    reports = []
    start, spent = time.perf_counter(), processor_seconds()
    open_pack(find_source(folder), None, lambda doing, done, total: reports.append(done))
    seconds, spent = time.perf_counter() - start, processor_seconds() - spent
    again = []
    for _ in range(REOPENINGS):
        start = time.perf_counter()
        open_pack(find_source(folder), None)
        again.append(time.perf_counter() - start)
    print(json.dumps([seconds, spent / seconds, len(reports), statistics.median(again)]))


def family_memory(process: psutil.Process) -> int:
    try:
        return sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def measure(count: int, side: int, within: Path | None) -> Figures:
    with tempfile.TemporaryDirectory(dir=within) as scratch:
        folder = Path(scratch).resolve() / "images"
        write_images(folder, count, side)
        places = {"DIALTUI_HOME": scratch, "DIALTUI_CACHE": f"{scratch}/cache"}
        command = [sys.executable, __file__, "--open", str(folder)]
        with psutil.Popen(command, stdout=subprocess.PIPE, env=os.environ | places) as process:
            peak = 0
            while process.poll() is None:
                peak = max(peak, family_memory(process))
                time.sleep(0.1)
            return Figures(*json.load(process.stdout), peak / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=60_000, help="in the smaller folder")
    parser.add_argument("--side", type=int, default=32)
    parser.add_argument("--within", type=Path, help="where to write; else the temporary folder")
    parser.add_argument("--open", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.open:
        time_opening(options.open)
        return 0
    print(f"{platform.platform()}, {usable_cores()} cores, {options.side} px PNG files")
    print("   Images  Prepare s  Cores busy  Reopen s  Peak MB (all processes)")
    results = []
    for count in (options.images, 10 * options.images):
        results.append(got := measure(count, options.side, options.within))
        print(
            f"{count:9,}  {got.seconds:9.2f}  {got.cores:10.2f}  {got.reopen_seconds:8.3f}  "
            f"{got.megabytes:7.0f}",
            flush=True,
        )
    small, large = results
    slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
    targets = {
        f"{BUSY_SHARE:.0%} of the cores are busy": small.cores >= BUSY_SHARE * usable_cores(),
        f"progress is reported ({small.reports} times)": small.reports >= 10,
        "reopening takes under a second": small.reopen_seconds < 1,
        f"ten times the images take at most ten times as long ({slower:.1f})": slower <= 10,
        f"and under twice the memory ({larger:.2f})": larger < 2,
    }
    for target, is_met in targets.items():
        print("met   " if is_met else "MISSED", target)
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
