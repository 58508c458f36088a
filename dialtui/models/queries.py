"""The images that are asked about: a folder at any depth, a list of paths, or one image."""

from collections.abc import Iterator
from pathlib import Path

from dialtui.data.archives import unpacked
from dialtui.data.forms.base import UNLABELLED, ImageClass, Reader, Sample
from dialtui.data.forms.manifest import PathList
from dialtui.data.pack import Pack, Progress, open_pack
from dialtui.data.source import Source, existing
from dialtui.data.suffixes import named_as_archive, named_as_table
from dialtui.data.walk import files_under, natural


class LooseImages(Reader):
    """Neither the folders' names nor a table among the files mean anything."""

    title = "images"

    @property
    def root(self) -> Path:
        return self.path if self.path.is_dir() else self.path.parent

    def classes(self, scratch: Path) -> Iterator[ImageClass]:
        files = (
            sorted(files_under(self.path), key=natural) if self.path.is_dir() else [str(self.path)]
        )
        samples = [Sample(str(Path(file).relative_to(self.root)), file) for file in files]
        yield ImageClass(UNLABELLED, None, len(samples), samples.copy)


def open_queries(path: Path, side: int, progress: Progress) -> Pack:
    place = existing(path)
    if place.is_file() and named_as_archive(place):
        place = unpacked([place])
    reader = PathList.of(place) if place.is_file() and named_as_table(place) else LooseImages(place)
    return open_pack(Source(str(path), reader), side, progress)
