"""Finds a run's inputs, and refuses those that cannot fill its episodes."""

import functools
import operator
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from dialtui.data.dataset import Dataset
from dialtui.data.images import Images, Rows, Split
from dialtui.data.inputs import Inputs
from dialtui.data.noise import noisy_labels
from dialtui.data.pack import Progress, no_progress, open_pack
from dialtui.data.source import find_source
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of
from dialtui.spec.references import split_reference
from dialtui.spec.schema import RunSpec, as_list


class Library:
    """Opens each dataset once. Make a new library to notice changed files."""

    def __init__(self, progress: Progress = no_progress) -> None:
        self._progress = progress
        self._datasets: dict[tuple[str, int | None], Dataset] = {}
        self._split = functools.cache(_usable_split)

    def dataset(self, reference: str, side: int | None) -> Dataset:
        if (reference, side) not in self._datasets:
            source = find_source(reference)
            dataset = Dataset(source, open_pack(source, side, self._progress))
            self._datasets[reference, side] = self._datasets[reference, dataset.pack.side] = dataset
        return self._datasets[reference, side]

    def train(self, spec: RunSpec) -> Split:
        """The training classes that can fill the episode, before noise."""
        return self._train(spec)[0]

    def inputs(self, spec: RunSpec) -> Inputs:
        train, notes = self._train(spec)
        side, evaluated = train.images.side, spec.data.test or spec.data.primary
        with _blaming("data.test" if spec.data.test else "data.primary"):
            dataset = self.dataset(evaluated, side)
            need = max(spec.eval.shots) + spec.eval.queries
            val, val_notes = self._split(dataset, "val", spec.eval.ways, need, "eval")
            test, test_notes = self._split(dataset, "test", spec.eval.ways, need, "eval")
        used = [self.dataset(spec.data.primary, side), dataset]
        auxiliary, mirrors = None, dataset.mirrors
        if spec.method.uses_auxiliary:
            with _blaming("data.auxiliary"):
                auxiliary, sources = self._auxiliary(spec, evaluated, side)
            mirrors = all(source.mirrors for source in sources)
            used += sources
        given = noisy_labels(spec.noise, train.classes, train.sizes, spec.seed)
        _check_after_noise(given, spec)
        notes = [*_unreadable(used), *notes, *val_notes, *test_notes]
        return Inputs(train, given, val, test, auxiliary, mirrors, notes)

    def _train(self, spec: RunSpec) -> tuple[Split, list[str]]:
        with _blaming("data.primary"):
            primary = self.dataset(spec.data.primary, spec.data.image_size)
            need = spec.episode.shots + spec.episode.queries
            return self._split(primary, "train", spec.episode.ways, need, "episode")

    def _auxiliary(self, spec: RunSpec, evaluated: str, side: int) -> tuple[Images, list[Dataset]]:
        references = map(split_reference, as_list(spec.data.auxiliary))
        parts = dict.fromkeys((self.dataset(name or evaluated, side), s) for name, s in references)
        images = functools.reduce(operator.add, (dataset.images(s) for dataset, s in parts))
        if len(images) < spec.episode.ways:
            raise InputError(
                f"data.auxiliary holds {counted(len(images), 'image')}, but an auxiliary task "
                f"needs {spec.episode.ways}; add images, or lower episode.ways."
            )
        return images, [dataset for dataset, _ in parts]


def _usable_split(
    dataset: Dataset, split: str, ways: int, need: int, section: str
) -> tuple[Split, list[str]]:
    classes, name = dataset.classes(split), dataset.source.name
    usable = [entry for entry in classes if entry.size >= need]
    small = [entry.name for entry in classes if entry.size < need]
    if len(classes) < ways:
        raise InputError(
            f"{name} has {counted(len(classes), f'{split} class')}, too few for a {ways}-way "
            f"episode; add classes, or lower {section}.ways."
        )
    if len(usable) < ways:
        raise InputError(
            f"A {ways}-way episode needs {ways} {split} classes of {need} images, and {name} has "
            f"{len(usable)} (too small: {some_of(small)}); add images, or lower "
            f"{section}.queries or {section}.shots."
        )
    note = (
        f"Skipped {counted(len(small), f'{split} class')} of {name} with fewer than {need} "
        f"images: {some_of(small, 10)}."
    )
    return dataset.split(usable), [note] if small else []


def _check_after_noise(given: Rows, spec: RunSpec) -> None:
    need = spec.episode.shots + spec.episode.queries
    if (usable := int((np.bincount(given) >= need).sum())) < spec.episode.ways:
        raise InputError(
            f"The noise leaves {counted(usable, 'class')} with {need} images, too few for a "
            f'{spec.episode.ways}-way episode; lower it, or use kind = "exchange".',
            "noise",
        )


def _unreadable(datasets: list[Dataset]) -> Iterator[str]:
    for dataset in dict.fromkeys(datasets):
        if paths := [entry["path"] for entry in dataset.pack.skipped]:
            yield f"Skipped {counted(len(paths), 'unreadable file')}: {some_of(paths, 10)}."


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.key = error.key or key
        raise
    except OSError as error:
        raise InputError(
            f"Cannot use {error.filename} ({error.strerror}); mend that, or change {key}.", key
        ) from None
