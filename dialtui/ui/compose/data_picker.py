"""Choosing data: what is ready, a folder, a download, or a copy that the user has."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dialtui.catalogue.availability import Availability, every_dataset
from dialtui.catalogue.datasets import CROSS_DOMAIN, SPLITS
from dialtui.ui.compose.rows import FieldRow
from dialtui.ui.dialogs.browser import Browser
from dialtui.ui.dialogs.chooser import Chooser
from dialtui.ui.dialogs.confirm import Confirm
from dialtui.ui.dialogs.option import Option

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench

_SEES_TEST = "Training will see test images, and results are marked †."


class DataPicker:
    def __init__(self, app: "Workbench", row: FieldRow) -> None:
        self._app, self._row, self._key = app, row, row.field.key

    async def open(self) -> None:
        options = self._series_options() if self._key == "tasks.file" else self._options()
        await self._app.push_screen(Chooser(self._key, list(options)))

    def _series_options(self) -> Iterator[Option]:
        browse = partial(self._browse, self._key, self._use, ".csv")
        yield Option("Browse…", browse, "a CSV file", "It has the columns task, x and y.")
        yield Option("No file", partial(self._row.write, []), "generate tasks of tasks.family")

    def _options(self) -> Iterator[Option]:
        if self._key == "data.auxiliary":
            for split in ("val", "test", "train"):
                note, detail = "of the evaluated dataset", _SEES_TEST * (split == "test")
                yield Option(split, partial(self._use, split), note, detail)
        yield Option(
            "Browse…",
            partial(self._browse, self._key, self._use),
            "a folder or a file",
            "Folders of images, a table of paths and labels, or a benchmark as it was published.",
        )
        for dataset in every_dataset():
            if dataset.name in CROSS_DOMAIN and self._key != "data.primary":
                continue
            if not dataset.ready:
                size = dataset.download_size
                note = f"missing · {size} to download" if size else "missing"
                yield Option(dataset.name, partial(self._obtain, dataset), note, dataset.licence)
                continue
            has_splits = self._key in ("data.auxiliary", "noise.source")
            for name in [dataset.name, *(f"{dataset.name}:{s}" for s in SPLITS if has_splits)]:
                yield Option(
                    name, partial(self._use, name), "✓ ready", str(dataset.path or dataset.licence)
                )

    def _use(self, reference: str | Path) -> None:
        self._row.write([str(reference)])

    async def _browse(self, title: str, use: Callable[[Path], object], suffix: str = "") -> None:
        await self._app.push_screen(Browser(title, use, suffix))

    async def _obtain(self, dataset: Availability) -> None:
        name, options = dataset.name, []
        if dataset.download_bytes:
            download = partial(self._confirm_download, dataset)
            options.append(Option("Download it…", download, dataset.download_size, dataset.licence))
        if name not in CROSS_DOMAIN:
            browse = partial(self._browse, f"Where is {name}?", partial(self._get, name))
            options.append(Option("Use a copy that I have…", browse))
        options.append(Option("Choose it, and get it later", partial(self._use, name)))
        await self._app.push_screen(Chooser(f"{name} is not on this machine", options))

    async def _confirm_download(self, dataset: Availability) -> None:
        question = f"Download {dataset.name} ({dataset.download_size})? {dataset.licence}."
        download = partial(self._get, dataset.name, None)
        await self._app.push_screen(Confirm("Download", question, download))

    def _get(self, name: str, copy: Path | None) -> None:
        model = self._app.model
        if model.fetching.text:
            self._app.tell(f"Wait for this to end first. {model.fetching.text}", error=True)
            return

        def work() -> None:
            from dialtui.data.add import add
            from dialtui.data.fetch import fetch

            try:
                if copy:
                    add(name, copy, progress=model.fetching.report)
                else:
                    fetch(name, model.fetching.report)
            finally:
                model.fetching.text = ""
                model.datasets_added += 1

        self._use(name)
        model.fetching.text = f"Getting {name}"
        self._app.attempt(work, f"{name} is ready.")
