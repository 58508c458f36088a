"""The end of a worker's log, followed as it grows."""

import os

from dialtui.runs.folder import Run
from dialtui.ui.dialogs.reader import Reader
from dialtui.ui.words import MUTED, plain

_MOST_BYTES = 32_000
_REFRESH_SECONDS = 1


class WorkerLog(Reader):
    def __init__(self, run: Run) -> None:
        super().__init__(f"The worker's log of run {run.id}")
        self._path = run.log_path

    def on_mount(self) -> None:
        self._read()
        self.set_interval(_REFRESH_SECONDS, self._read)

    def _read(self) -> None:
        try:
            with self._path.open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - _MOST_BYTES))
                lines = file.read().decode(errors="replace").expandtabs().splitlines()
        except OSError as error:
            lines = [] if isinstance(error, FileNotFoundError) else [str(error)]
        is_at_end = self.scroller.is_vertical_scroll_end
        self.text.show(
            *map(plain, lines or ["Nothing has been logged."]), plain(str(self._path), MUTED)
        )
        if is_at_end:
            self.scroller.scroll_end(animate=False)
