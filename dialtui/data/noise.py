"""A noise schedule applied to the training labels: exact counts, decided by the seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from dialtui.data.images import Rows
from dialtui.errors import InputError
from dialtui.phrases import counted, nearest
from dialtui.spec.noise import Band
from dialtui.streams import stream


@dataclass(frozen=True)
class Quota:
    """What a schedule asks of each class."""

    counts: Rows  # wrong labels
    bands: Rows  # the band's position in the schedule, or -1 for a clean class


def quota(bands: Sequence[Band], classes: list[str], sizes: Rows) -> Quota:
    counts, owners = np.zeros(len(classes), np.int64), np.full(len(classes), -1)
    for number, band in enumerate(bands):
        key = f"noise.{number + 1}"
        for label in _members(band, classes, key):
            if owners[label] >= 0:
                raise InputError(
                    f"Noise bands {owners[label] + 1} and {number + 1} overlap at class "
                    f"{label + 1} ({classes[label]}); give each class one band.",
                    f"{key}.classes",
                )
            owners[label], counts[label] = number, _count(band, int(sizes[label]))
            if counts[label] > sizes[label]:
                raise InputError(
                    f"{key}.count is {band.count}, but class {classes[label]} has "
                    f"{counted(sizes[label], 'image')}; lower the count or give a ratio.",
                    f"{key}.count",
                )
    return Quota(counts, owners)


def noisy_labels(bands: Sequence[Band], classes: list[str], sizes: Rows, seed: int) -> Rows:
    """The label given to each image. Images lie class after class."""
    asked = quota(bands, classes, sizes)
    true = np.repeat(np.arange(len(classes)), sizes)
    # An order within each class, so that a higher count only adds to the images chosen.
    order = np.argsort(true + stream(seed, "noise choice").random(len(true)), kind="stable")
    rank = np.arange(len(true)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    chosen = order[rank < asked.counts[true]]
    kinds = np.array([band.kind for band in bands], str)[asked.bands[true[chosen]]]
    given = true.copy()
    for kind, relabel in {"exchange": _exchange, "symmetric": _symmetric}.items():
        rows = chosen[kinds == kind]
        if len(rows):
            given[rows] = relabel(true[rows], classes, stream(seed, f"noise {kind}"))
    return given


def _symmetric(labels: Rows, classes: list[str], random: np.random.Generator) -> Rows:
    return (labels + random.integers(1, len(classes), len(labels))) % len(classes)


def _exchange(labels: Rows, classes: list[str], random: np.random.Generator) -> Rows:
    """Swap labels in random pairs of different classes, with one trio if the number is odd."""
    counts = np.bincount(labels)
    if 2 * counts.max() > len(labels):
        raise InputError(
            f"Class {classes[counts.argmax()]} holds {counts.max():,} of the {len(labels):,} "
            "labels to exchange, and a class with over half has too few partners to swap with; "
            'add noisy classes, or use kind = "symmetric".',
            "noise",
        )
    given, rows = labels.copy(), random.permutation(len(labels))
    if len(rows) % 2:
        largest = np.argsort(-counts, kind="stable")[:3]
        places = [int(np.argmax(labels[rows] == label)) for label in largest]
        given[rows[places]] = np.roll(largest, 1)
        rows = np.delete(rows, places)
    left, right = rows.reshape(2, -1)
    for label in np.unique(labels[left][labels[left] == labels[right]]):
        holds = (labels[left] == label).astype(int) + (labels[right] == label)
        twins = np.flatnonzero(holds == 2)
        others = random.choice(np.flatnonzero(holds == 0), len(twins), replace=False)
        right[twins], right[others] = right[others], right[twins]
    given[left], given[right] = labels[right], labels[left]
    return given


def _count(band: Band, size: int) -> int:
    if band.count is not None:
        return band.count
    # In binary, 0.35 x 10 falls just short of the half.
    return int((Decimal(str(band.ratio)) * size).to_integral_value(ROUND_HALF_UP))


def _members(band: Band, classes: list[str], key: str) -> list[int]:
    if band.classes == "all":
        return list(range(len(classes)))
    if isinstance(band.classes, list):
        labels = {name: label for label, name in enumerate(classes)}
        for name in band.classes:
            if name not in labels:
                raise InputError(
                    f"{key}.classes names {name}, which is not a training class; did you mean "
                    f"{nearest(name, classes)}?",
                    f"{key}.classes",
                )
        return sorted({labels[name] for name in band.classes})
    members: set[int] = set()
    for span in band.classes.split(","):
        first, last = int(span.partition("-")[0]), int(span.rpartition("-")[2])
        if not 1 <= first <= last <= len(classes):
            raise InputError(
                f"{key}.classes cannot be {span}; give rising positions from 1 to "
                f"{len(classes)}, the number of training classes.",
                f"{key}.classes",
            )
        members.update(range(first - 1, last))
    return sorted(members)
