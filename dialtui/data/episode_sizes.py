"""Whether a split has enough classes, and images of each, to fill its episodes."""

from typing import NamedTuple

from dialtui.data.dataset import Dataset
from dialtui.data.images import Split
from dialtui.errors import InputError
from dialtui.phrases import counted, some_of
from dialtui.spec.schema import RunSpec


class Need(NamedTuple):
    split: str
    ways: int
    images: int  # of each class
    is_episodic: bool = True


def need_of(spec: RunSpec, split: str) -> Need:
    if split == "train" and not spec.method.declaration.is_episodic:
        return Need(split, 2, 1, is_episodic=False)
    if split == "train":
        return Need(split, spec.episode.ways, spec.episode.shots + spec.episode.queries)
    # Outliers in a support set come from a class outside the episode.
    outside = spec.eval.support_noise > 0 and spec.eval.support_noise_kind == "outlier"
    return Need(split, spec.eval.ways + outside, max(spec.eval.shots) + spec.eval.queries)


def usable_split(dataset: Dataset, need: Need) -> tuple[Split, list[str]]:
    """The split, and a note on any classes that are too small."""
    split, ways, images, is_episodic = need
    classes, name = dataset.classes(split), dataset.source.name
    section = "episode" if split == "train" else "eval"
    usable = [entry for entry in classes if entry.size >= images]
    small = [entry.name for entry in classes if entry.size < images]
    if len(usable) < ways and not is_episodic:
        raise InputError(f"{name} has {counted(len(usable), 'train class')}; add classes.")
    if len(classes) < ways and dataset.division:
        raise InputError(
            f"{name} has {counted(len(classes), f'{split} class')} of {len(dataset.labelled):,}, "
            f"too few for a {ways}-way episode; add classes, or lower episode.ways and eval.ways. "
            "To name images by these very classes, `dialtui predict` needs no training."
        )
    if len(classes) < ways:
        raise InputError(
            f"{name} has {counted(len(classes), f'{split} class')}, too few for a {ways}-way "
            f"episode; add classes, or lower {section}.ways."
        )
    if len(usable) < ways:
        raise InputError(
            f"A {ways}-way episode needs {ways} {split} classes of {images} images, and {name} has "
            f"{len(usable)} (too small: {some_of(small)}); add images, or lower "
            f"{section}.queries or {section}.shots."
        )
    note = (
        f"Skipped {counted(len(small), f'{split} class')} of {name} with fewer than {images} "
        f"images: {some_of(small, 10)}."
    )
    # Noise counts positions among all training classes. The sampler passes over the small ones.
    return dataset.split(classes if split == "train" else usable), [note] if small else []
