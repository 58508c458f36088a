"""A noise schedule applied to the training split: exact counts, decided by the seed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from dialtui.data.images import Images, Rows, Split
from dialtui.data.noise.confusion import confused
from dialtui.data.noise.exchange import exchange
from dialtui.data.noise.quota import quota
from dialtui.data.noise.training_set import ABSENT, TrainingSet
from dialtui.errors import InputError, blaming
from dialtui.phrases import counted
from dialtui.spec.noise import Band
from dialtui.streams import stream


class Sources(Protocol):
    """What a band's `source` can point at."""

    def images(self, reference: str) -> Images: ...

    def labels(self, path: Path) -> Rows: ...


def apply_noise(bands: Sequence[Band], train: Split, seed: int, sources: Sources) -> TrainingSet:
    truth, classes = train.labels, train.classes
    asked = quota(bands, classes, train.sizes)
    # An order within each class, so that a higher count only adds to the images chosen.
    order = np.argsort(truth + stream(seed, "noise choice").random(len(truth)), kind="stable")
    rank = np.arange(len(truth)) - np.repeat(np.cumsum(train.sizes) - train.sizes, train.sizes)
    chosen = order[rank < asked.counts[truth]]
    given, onset = truth.copy(), np.zeros_like(truth)
    images, replaced = train.images, np.empty(0, np.int64)

    for numbers in _pools(bands):
        band, random = bands[numbers[0]], stream(seed, "noise labels", numbers[0])
        rows = chosen[np.isin(asked.bands[truth[chosen]], numbers)]
        if not len(rows) and band.kind != "file":
            continue
        turns = None
        with blaming(f"noise.{numbers[0] + 1}.source" if band.source else "noise"):
            match band.kind:
                case "exchange":
                    given[rows], turns = exchange(truth[rows], classes, random)
                case "symmetric":
                    shifts = random.integers(1, len(classes), len(rows))
                    given[rows] = (truth[rows] + shifts) % len(classes)
                case "pair":
                    given[rows] = (truth[rows] + 1) % len(classes)
                case "confusion":
                    given[rows] = confused(truth[rows], classes, _file(band), random)
                case "file":
                    listed = sources.labels(_file(band))
                    rows = np.flatnonzero((listed != truth) & (asked.bands[truth] == numbers[0]))
                    given[rows] = listed[rows]
                case "outlier":
                    source = sources.images(str(band.source))
                    foreign = source[~np.isin(source.digests, train.images.digests)]
                    images += _outliers(foreign, len(rows), random)
                    replaced = np.concatenate([replaced, rows])
                    given[rows] = ABSENT
        onset[rows] = _onsets(band, random.permutation(len(rows)) if turns is None else turns)

    return TrainingSet(
        images,
        classes,
        np.concatenate([truth, np.full_like(replaced, ABSENT)]),
        np.concatenate([given, truth[replaced]]),
        np.concatenate([onset, onset[replaced]]),
    )


def _pools(bands: Sequence[Band]) -> list[list[int]]:
    """The positions of bands that are applied together. All exchange bands form one pool."""
    exchanging = [number for number, band in enumerate(bands) if band.kind == "exchange"]
    if len({(bands[number].ramp_start, bands[number].ramp_steps) for number in exchanging}) > 1:
        raise InputError(
            "Exchange bands swap labels with each other, so they need one ramp; give them the "
            "same ramp_start and ramp_steps.",
            "noise.ramp_steps",
        )
    others = [[number] for number, band in enumerate(bands) if band.kind != "exchange"]
    return [exchanging, *others] if exchanging else others


def _file(band: Band) -> Path:
    path = Path(str(band.source))
    if not path.is_absolute():  # it would have been made absolute, had it been found
        raise InputError(f"There is no file {path}; check the source of the {band.kind} band.")
    return path


def _outliers(source: Images, count: int, random: np.random.Generator) -> Images:
    if len(source) < count:
        raise InputError(
            f"The outlier band replaces {counted(count, 'image')}, but its source holds "
            f"{len(source):,} that are not training images; lower the noise, or give more."
        )
    return source[random.choice(len(source), count, replace=False)]


def _onsets(band: Band, turns: Rows) -> Rows:
    """Spread evenly over the ramp. Images with the same turn change together."""
    return band.ramp_start + -(-band.ramp_steps * (turns + 1) // (turns.max(initial=0) + 1))
