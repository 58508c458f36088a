"""A seeded division of classes, recorded in the home so that no class ever changes split."""

import hashlib
import math
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from dialtui.data.class_names import loose
from dialtui.home import home
from dialtui.stored import changing_record, read_record

HELD_OUT_SHARE = 0.2  # for each of val and test
_WAYS, _IMAGES = 5, 20  # what an evaluation needs by default


def recorded_split(path: Path, sizes: Mapping[str, int], held_out: Sequence[str]) -> dict[str, str]:
    """Divides the classes of the dataset at `path` among train and the `held_out` splits."""
    key = _digest(f"{path}:{','.join(held_out)}")[:16]
    file = home() / "class-splits" / f"{key}.json"
    splits = read_record(file)
    if not sizes.keys() <= splits.keys():
        with changing_record(file) as splits:
            _place_new_classes(splits, sizes, held_out)
    return {name: splits[name] for name in sizes}


def _place_new_classes(
    splits: dict[str, str], sizes: Mapping[str, int], held_out: Sequence[str]
) -> None:
    even_share = len(sizes) // (len(held_out) + 1)
    # Train takes a sixth class only once the others have five, or they might never get them.
    spare = math.ceil((len(sizes) - _WAYS) / len(held_out))
    wanted = max(min(_WAYS, max(even_share, spare)), round(HELD_OUT_SHARE * len(sizes)))
    counts = Counter(splits[name] for name in sizes if name in splits)
    alike = {loose(name): split for name, split in splits.items()}  # "Robin" goes with "robin"
    # Training needs fewer images of a class than evaluation does, so it gets the small ones.
    for name in sorted(
        sizes.keys() - splits.keys(), key=lambda n: (sizes[n] < _IMAGES, _digest(loose(n)), n)
    ):
        emptiest = min(held_out, key=counts.__getitem__)
        own = emptiest if counts[emptiest] < wanted else "train"
        splits[name] = alike.setdefault(loose(name), own)
        counts[splits[name]] += 1


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()
