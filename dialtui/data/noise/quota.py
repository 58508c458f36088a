"""How many wrong labels a schedule asks of each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from dialtui.data.images import Rows
from dialtui.errors import InputError
from dialtui.phrases import counted, nearest
from dialtui.spec.noise import Band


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


def _count(band: Band, size: int) -> int:
    if band.ratio is None:
        return band.count or 0  # a file band has neither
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
