"""From a dataset's name or path to the reader of its files."""

from dataclasses import dataclass
from pathlib import Path

from dialtui.catalogue.added import Added, added_datasets
from dialtui.catalogue.availability import availability
from dialtui.catalogue.datasets import BENCHMARKS, CROSS_DOMAIN, GLYPHS, KnownDataset, dataset_names
from dialtui.data.forms.base import Reader
from dialtui.data.forms.glyphs import Glyphs, fonts_folder
from dialtui.data.recognise import recognise
from dialtui.errors import InputError, MissingDataError
from dialtui.phrases import nearest


@dataclass(frozen=True)
class Source:
    name: str  # as the user wrote it
    reader: Reader
    known: KnownDataset | None = None
    split_classes: bool = False  # pool the files' own splits, and divide the classes anew


def find_source(reference: str) -> Source:
    """Raises MissingDataError for a name whose files are not here."""
    if reference == GLYPHS.name:
        return Source(reference, Glyphs(fonts_folder()), GLYPHS)
    if reference in CROSS_DOMAIN:
        raise InputError(
            f"{reference} stands for two datasets, and only as data.primary; name "
            f"{' or '.join(CROSS_DOMAIN[reference])} here."
        )
    if reference in dataset_names():
        return _named(reference)
    path = Path(reference)
    if not path.is_absolute():
        raise InputError(
            f"There is no dataset or folder called {reference!r}; give a folder's path, or a "
            f"name such as {nearest(reference, dataset_names())}."
        )
    return source_at(reference, Added(existing(path)))


def source_at(name: str, added: Added) -> Source:
    reader = recognise(added.path, BENCHMARKS.get(name))
    return Source(name, reader, BENCHMARKS.get(name) or reader.benchmark(), added.split_classes)


def existing(path: Path) -> Path:
    if not path.exists():
        raise InputError(f"There is no folder or file {path}; check the path.")
    # A manifest's paths start where its link lies, not where the link leads.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def _named(name: str) -> Source:
    state = availability(name)
    if not state.path:
        raise MissingDataError(f"{name} is not on this machine; {state.remedy}.", name)
    if not state.ready:
        raise MissingDataError(f"{name}'s files have gone from {state.path}; {state.remedy}.", name)
    try:
        return source_at(name, added_datasets()[name])
    except InputError as error:
        if name not in BENCHMARKS:
            raise
        raise MissingDataError(f"{error} Or, for {name}, {state.remedy}.", name) from None
