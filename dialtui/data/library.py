"""Finds a run's inputs, and refuses those that cannot fill its episodes."""

import functools
import hashlib
import operator
from pathlib import Path
from typing import NamedTuple

from dialtui.data.class_names import look_alikes, loose, respellings
from dialtui.data.dataset import Dataset
from dialtui.data.episode_sizes import need_of, usable_split
from dialtui.data.images import Images, Rows, Split
from dialtui.data.inputs import Inputs
from dialtui.data.noise.labels_file import read_labels
from dialtui.data.noise.schedule import apply_noise
from dialtui.data.noise.training_set import TrainingSet
from dialtui.data.pack import Progress, no_progress, open_pack
from dialtui.data.regression.inputs import RegressionInputs
from dialtui.data.regression.series import read_series, split_series
from dialtui.data.source import find_source
from dialtui.errors import InputError, blaming
from dialtui.phrases import counted
from dialtui.spec.methods import MODEL_FILES, TIMM
from dialtui.spec.references import split_reference
from dialtui.spec.schema import RunSpec, as_list


class Library:
    """Opens each dataset once. Make a new library to notice changed files."""

    def __init__(self, progress: Progress = no_progress) -> None:
        self._progress = progress
        self._datasets: dict[tuple[str, int | None], Dataset] = {}
        self._split = functools.cache(usable_split)
        self._are_apart = functools.cache(_share_no_class)
        self._last_noisy: _Noisy | None = None
        self._weights = functools.cache(local_weights)
        self._series = functools.cache(read_series)

    def dataset(self, reference: str, side: int | None) -> Dataset:
        if (reference, side) not in self._datasets:
            source = find_source(reference)
            dataset = Dataset(source, open_pack(source, side, self._progress))
            self._datasets[reference, side] = self._datasets[reference, dataset.pack.side] = dataset
        return self._datasets[reference, side]

    def primary(self, spec: RunSpec) -> Dataset:
        """Where the test is on quite other classes, none of this one's need be held out."""
        dataset = self.dataset(spec.data.primary, spec.data.image_size)
        if not spec.data.test or dataset.source.known:
            return dataset
        with blaming("data.test"):
            evaluated = self.dataset(spec.data.test, dataset.pack.side)
        return dataset.undivided if self._are_apart(dataset, evaluated) else dataset

    def train(self, spec: RunSpec) -> Split:
        """The training classes, before noise."""
        return self._train(spec)[0]

    def inputs(self, spec: RunSpec) -> Inputs:
        train, notes = self._train(spec)
        sources = _Sources(self, spec, train)
        with blaming("data.test" if spec.data.test else "data.primary"):
            evaluated = sources.dataset(spec.data.test or spec.data.primary)
            val, val_notes = self._split(evaluated, need_of(spec, "val"))
            test, test_notes = self._split(evaluated, need_of(spec, "test"))
        viewed = [sources.primary] if spec.method.augments_primary else []
        auxiliary = None
        if spec.method.uses_auxiliary:
            with blaming("data.auxiliary"):
                parts = dict.fromkeys(map(sources.part, as_list(spec.data.auxiliary)))
                auxiliary = _auxiliary(list(parts), spec.episode.ways)
            viewed += [dataset for dataset, _ in parts]
        noisy = self._noisy(spec, train)
        used = [*sources.used, *noisy.sources.used]
        _check_after_noise(noisy.train, spec)
        skipped = [note for dataset in dict.fromkeys(used) for note in dataset.pack.notes]
        notes = [*skipped, *notes, *val_notes, *test_notes, *noisy.sources.notes]
        gaps = [dataset.gap for dataset in dict.fromkeys(used) if dataset.gap]
        notes += [*look_alikes(train.classes, test.classes), *respellings(train.classes), *gaps]
        notes += filter(None, (sources.primary.division, evaluated.division))
        mirrors = all(dataset.mirrors for dataset in viewed or [evaluated])
        weights = self._weights(spec.method.backbone)
        return Inputs(noisy.train, val, test, auxiliary, mirrors, bool(gaps), notes, weights)

    def regression_inputs(self, spec: RunSpec) -> RegressionInputs:
        if not spec.tasks.file:
            return RegressionInputs(spec, {}, [])
        with blaming("tasks.file"):
            series, skipped = self._series(Path(spec.tasks.file))
            return RegressionInputs(spec, split_series(series, spec.seed), skipped)

    def _train(self, spec: RunSpec) -> tuple[Split, list[str]]:
        with blaming("data.primary"):
            return self._split(self.primary(spec), need_of(spec, "train"))

    def _noisy(self, spec: RunSpec, train: Split) -> "_Noisy":
        """Neighbours in a sweep mostly share their noise, so the last one is kept."""
        last_step = spec.train.first_step + spec.train.steps
        key = (train, spec.noise, spec.seed, last_step, spec.data.test)
        if self._last_noisy is None or self._last_noisy.key != key:
            sources = _Sources(self, spec, train)
            noisy = apply_noise(spec.noise, train, spec.seed, sources).until(last_step)
            self._last_noisy = _Noisy(key, noisy, sources)
        return self._last_noisy


class _Noisy(NamedTuple):
    key: object
    train: TrainingSet
    sources: "_Sources"


class _Sources:
    """Resolves what one run's settings point at, and remembers it."""

    def __init__(self, library: Library, spec: RunSpec, train: Split) -> None:
        self._library, self._data, self._train = library, spec.data, train
        self.notes: list[str] = []
        self.primary = library.primary(spec)
        self.used = [self.primary]

    def dataset(self, reference: str) -> Dataset:
        if reference == self._data.primary:
            return self.primary
        self.used.append(self._library.dataset(reference, self._train.images.side))
        return self.used[-1]

    def part(self, reference: str) -> tuple[Dataset, str | None]:
        name, split = split_reference(reference)
        return self.dataset(name or self._data.test or self._data.primary), split

    def images(self, reference: str) -> Images:
        dataset, split = self.part(reference)
        return dataset.images(split)

    def labels(self, path: Path) -> Rows:
        labels, notes = read_labels(path, self._train, self.primary)
        self.notes += notes
        return labels


def local_weights(backbone: str) -> str | None:
    """A digest of a pretrained model's folder. On the hub, its name stands for it."""
    folder = Path(backbone.removeprefix(TIMM))
    if not folder.is_absolute():
        return None
    digests = []
    with blaming("method.backbone"):
        for name in MODEL_FILES:
            with (folder / name).open("rb") as file:
                digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return "".join(digests)


def _share_no_class(first: Dataset, second: Dataset) -> bool:
    return {loose(c.name) for c in first.labelled}.isdisjoint(
        loose(c.name) for c in second.labelled
    )


def _auxiliary(parts: list[tuple[Dataset, str | None]], ways: int) -> Images:
    images = functools.reduce(operator.add, (dataset.images(split) for dataset, split in parts))
    if len(images) < ways:
        raise InputError(
            f"data.auxiliary holds {counted(len(images), 'image')}, but an auxiliary task needs "
            f"{ways}; add images, or lower episode.ways."
        )
    return images


def _check_after_noise(train: TrainingSet, spec: RunSpec) -> None:
    _, ways, need, _ = need_of(spec, "train")
    if (usable := int((train.fewest_by_class >= need).sum())) < ways:
        raise InputError(
            f"The noise leaves {counted(usable, 'class')} with {need} images, too few for a "
            f'{ways}-way episode; lower it, or use kind = "exchange".',
            "noise",
        )
