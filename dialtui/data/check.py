"""What a dataset holds, and what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import BENCHMARKS, SPLITS
from dialtui.data.class_names import look_alikes, respellings
from dialtui.data.dataset import Dataset
from dialtui.data.episode_sizes import need_of, usable_split
from dialtui.data.forms.base import UNLABELLED
from dialtui.data.images import Images
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of
from dialtui.spec.schema import RunSpec


@dataclass(frozen=True)
class Findings:
    """Its fields are the keys of `data check --json`."""

    name: str
    form: str
    image_size: int
    classes: int
    images: int
    unlabelled: int
    splits: dict[str, dict[str, Any]]  # classes, images, names
    skipped: list[dict[str, str]]  # path, reason
    other_files: list[str]
    small_classes: list[dict[str, Any]]  # name, split, images, need
    shared_classes: list[str]
    identical_images: list[list[str]]  # each is one picture's paths, in two or more splits
    division: str | None  # how classes got the splits that the files do not give
    problems: list[str]  # each stops a run, or makes its figures other than they seem


def check(dataset: Dataset, spec: RunSpec) -> Findings:
    pack, labelled = dataset.pack, dataset.labelled
    need = {split: need_of(spec, split).images for split in SPLITS}
    members = {split: [entry for entry in labelled if entry.split == split] for split in SPLITS}
    unlabelled = sum(entry.size for entry in pack.classes if entry.name == UNLABELLED)
    return Findings(
        name=dataset.source.name,
        form=dataset.source.reader.title,
        image_size=pack.side,
        classes=len({entry.name for entry in labelled}),
        images=sum(entry.size for entry in labelled) + unlabelled,
        unlabelled=unlabelled,
        splits={
            split: {
                "classes": len(classes),
                "images": sum(entry.size for entry in classes),
                "names": [entry.name for entry in classes],
            }
            for split, classes in members.items()
        },
        skipped=pack.skipped,
        other_files=pack.other_files,
        small_classes=[
            {"name": entry.name, "split": split, "images": entry.size, "need": need[split]}
            for split, classes in members.items()
            for entry in classes
            if entry.size < need[split]
        ],
        shared_classes=dataset.shared_classes,
        identical_images=_identical_images(dataset),
        division=dataset.division,
        problems=list(dict.fromkeys([*_episode_problems(dataset, spec), *_not_standard(dataset)])),
    )


def _episode_problems(dataset: Dataset, spec: RunSpec) -> Iterator[str]:
    for split in SPLITS:
        try:
            usable_split(dataset, need_of(spec, split))
        except InputError as error:
            yield str(error)
    if not dataset.shared_classes:
        train, test = (
            [c.name for c in dataset.labelled if c.split == s] for s in ("train", "test")
        )
        yield from look_alikes(train, test)
        yield from respellings(c.name for c in dataset.labelled)


def _not_standard(dataset: Dataset) -> Iterator[str]:
    known = dataset.source.known
    if not known or known.name not in BENCHMARKS or dataset.source.split_classes:
        return
    standard = standard_split(known.name)
    names = {entry.name for entry in dataset.labelled if entry.size}
    if dataset.gap:
        yield dataset.gap
    packed = [entry for entry in dataset.pack.classes if entry.name != UNLABELLED and entry.size]
    if foreign := sorted({entry.name for entry in packed} - names):
        yield f"Left out {counted(len(foreign), 'class')} not of {known.name}: {some_of(foreign)}."
    if any(
        entry.split and entry.split != standard.get(entry.name, entry.split) for entry in packed
    ):
        yield f"The files are split in another way, but {known.name}'s standard split is used."
    if strangers := sorted(names - standard.keys()):
        yield (
            f"The files do not give the standard names of {counted(len(strangers), 'class')} "
            f"({some_of(strangers)}), so noise bands count classes in another order."
        )


def _identical_images(dataset: Dataset) -> list[list[str]]:
    if not (classes := dataset.labelled):
        return []
    images = Images.of(dataset.pack, classes)
    splits = np.repeat([SPLITS.index(c.split) for c in classes], [c.size for c in classes])
    order = np.lexsort((splits, images.digests))
    digests, splits = images.digests[order], splits[order]
    crossing = digests[1:][(digests[1:] == digests[:-1]) & (splits[1:] != splits[:-1])]
    copies = images[np.isin(images.digests, crossing)]
    groups: dict[int, list[str]] = {}
    for digest, name in zip(copies.digests.tolist(), copies.names(), strict=True):
        groups.setdefault(digest, []).append(name)
    return list(groups.values())
