"""Noise that keeps class sizes: the chosen images swap labels, and none keeps its own."""

import numpy as np

from dialtui.data.images import Rows
from dialtui.errors import InputError


def exchange(labels: Rows, classes: list[str], random: np.random.Generator) -> tuple[Rows, Rows]:
    """Swap labels in random pairs of different classes, with one trio if the number is odd.

    Returns the new labels, and for each image the number of its pair or trio.
    """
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
    swaps = np.full(len(labels), len(left))
    swaps[left] = swaps[right] = np.arange(len(left))
    return given, swaps
