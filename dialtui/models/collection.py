"""Images with their labels as they are given: every class, whatever its split or size."""

import os
import statistics
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from dialtui.catalogue.datasets import BENCHMARKS
from dialtui.data.class_names import respellings
from dialtui.data.dataset import Dataset
from dialtui.data.decode import open_image
from dialtui.data.forms.base import UNLABELLED, Sample
from dialtui.data.images import Images, Rows
from dialtui.data.library import Library
from dialtui.data.noise.training_set import ABSENT
from dialtui.data.pack import Pack, PackedClass, Progress, open_pack
from dialtui.data.packer import SMALLEST_SIDE
from dialtui.data.source import Source, find_source
from dialtui.data.suffixes import named_as_image
from dialtui.data.walk import files_under
from dialtui.errors import InputError
from dialtui.models.extractor import Extractor
from dialtui.phrases import counted, some_of
from dialtui.runs.folder import Run
from dialtui.spec.references import anchor

_FILES_MEASURED = 40

Entry = tuple[Path | None, str, str | None]  # a file, its label and its split


@dataclass(frozen=True, eq=False)
class Collection:
    name: str  # the same each time that it is opened
    source: Source
    images: Images
    labels: Rows
    classes: list[str]  # each of which has an image
    splits: list[str | None]  # of each image
    notes: list[str] = field(default_factory=list)
    truth: Rows | None = None  # where noise was injected
    held_out: list[Entry] = field(default_factory=list)  # the rest of a run's dataset
    noise_sources: list[str] = field(default_factory=list)  # such as a file of labels

    @cached_property
    def files(self) -> list[Path | None]:
        return _files(self.images)

    @cached_property
    def paths(self) -> list[str]:
        return paths_of(self.images)

    def distinct(self) -> tuple[Rows, Rows]:
        """The first row of each picture under each label, and every row's place among those.

        Copies of a mislabelled image would vouch for each other.
        """
        keys = np.column_stack([self.images.digests.view(np.int64), self.labels])
        _, first, group = np.unique(keys, axis=0, return_index=True, return_inverse=True)
        return np.unique(first[group.ravel()], return_inverse=True)

    def label_of(self, row: int) -> str:
        return self.classes[self.labels[row]]

    def inputs(self) -> Iterator[Path | str]:
        """What must never be written over."""
        yield from self.source.reader.watched()
        yield from self.noise_sources
        yield from filter(None, (*self.files, *(file for file, _, _ in self.held_out)))


def open_collection(reference: str, extractor: Extractor, progress: Progress) -> Collection:
    """`reference` is a path or a dataset's name."""
    source = find_source(anchor("data.primary", reference, Path.cwd()))
    pack = open_pack(source, _side(source, extractor), progress)
    labelled = [entry for entry in pack.classes if entry.name != UNLABELLED and entry.size]
    classes = list(dict.fromkeys(entry.name for entry in labelled))
    if len(classes) < 2:
        raise InputError(
            f"{source.name} has {counted(len(classes), 'class')} with images, but two are needed; "
            "give a folder with a folder for each class, or a manifest of path and label."
        )
    places, splits = {name: n for n, name in enumerate(classes)}, {}
    if source.known and source.known.name in BENCHMARKS:  # whose files may not tell its split
        splits = dict.fromkeys(classes, "train")
        splits |= {c.name: c.split or "train" for c in Dataset(source, pack).labelled}
    images, notes = Images.of(pack, labelled), [*pack.notes, *respellings(classes)]
    loose = [entry for entry in pack.classes if entry.name == UNLABELLED and entry.size]
    if names := Images.of(pack, loose).names() if loose else []:
        notes.append(f"Left out {counted(len(names), 'image')} with no class: {some_of(names)}.")
    return Collection(
        str(source.reader.path),
        source,
        images,
        np.repeat([places[entry.name] for entry in labelled], [entry.size for entry in labelled]),
        classes,
        [splits.get(entry.name, entry.split) for entry in labelled for _ in range(entry.size)],
        notes,
    )


def training_collection(run: Run, progress: Progress) -> Collection:
    """With the labels that the run was given in the end."""
    request, library = run.request(), Library(progress)
    inputs = library.inputs(request.spec)
    request.check_inputs({"train": inputs.fingerprints["train"]})
    train, dataset = inputs.train, library.primary(request.spec)
    rows = np.flatnonzero(train.given != ABSENT)
    used, labels = np.unique(train.given[rows], return_inverse=True)
    places = np.full(len(train.classes) + 1, ABSENT)  # the last is ABSENT's own
    places[used] = np.arange(len(used))
    return Collection(
        f"the training data of run {run.id}",
        dataset.source,
        train.images[rows],
        labels,
        [train.classes[label] for label in used],
        ["train"] * len(rows),
        ["A run may have learned its wrong labels by heart, which hides them from its own audit."],
        truth=places[train.truth[rows]] if inputs.noisy_labels else None,
        held_out=list(_entries(dataset.pack, [c for c in dataset.labelled if c.split != "train"])),
        noise_sources=[band.source for band in request.spec.noise if band.source],
    )


def paths_of(images: Images) -> list[str]:
    """Absolute, or for an image that is no file of its own, its name in the dataset."""
    return [str(file or name) for file, name in zip(_files(images), images.names(), strict=True)]


def _files(images: Images) -> list[Path | None]:
    owners = images.places[:, 0].tolist()
    return [
        None if images.packs[n].turns else f for n, f in zip(owners, images.files(), strict=True)
    ]


def _entries(pack: Pack, classes: list[PackedClass]) -> Iterator[Entry]:
    for entry in classes:
        for name in pack.names[entry.start : entry.start + entry.size]:
            yield pack.root and pack.root / name, entry.name, entry.split


def _side(source: Source, extractor: Extractor) -> int | None:
    """Small images are kept small, since the engine enlarges them as it goes."""
    if isinstance(extractor.origin, Run):
        return extractor.side
    watched = source.reader.watched()
    every = (file for p in watched for file in (files_under(p) if os.path.isdir(p) else [str(p)]))
    files, sides = sorted(filter(named_as_image, every)), []
    for file in files[:: len(files) // _FILES_MEASURED + 1]:
        with suppress(Exception), open_image(Sample(file, file)) as image:
            sides.append(min(image.size))
    return max(SMALLEST_SIDE, min(extractor.side, statistics.median_high(sides))) if sides else None
