"""Choosing a folder or a file, by typing its path or by walking to it."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dialtui.ui.dialogs.chooser import Chooser
from dialtui.ui.dialogs.option import Option


class Browser(Chooser):
    def __init__(self, title: str, use: Callable[[Path], object], suffix: str = "") -> None:
        """With a suffix, only such a file can be chosen; without, any file or folder."""
        super().__init__(title, [])
        self._use, self._suffix = use, suffix
        self.entry.value = os.path.join(os.getcwd(), "")

    def options(self, text: str) -> list[Option]:
        parent, start = os.path.split(os.path.expanduser(text))
        folder = Path(os.path.abspath(parent))
        try:
            with os.scandir(folder) as listed:
                found = sorted((not entry.is_dir(), entry.name) for entry in listed)
        except (OSError, ValueError):
            return []
        options = [] if start else [self._into(folder.parent, "../")]
        if not start and not self._suffix:
            options.insert(
                0, Option("Use this folder", partial(self._use, folder), "", str(folder))
            )
        for is_file, name in found:
            if name.startswith(start) and (start or not name.startswith(".")):
                if not is_file:
                    options.append(self._into(folder / name, f"{name}/"))
                elif name.endswith(self._suffix):
                    options.append(Option(name, partial(self._use, folder / name)))
        return options

    async def take(self, option: Option) -> None:
        if option.label.endswith("/"):
            option.choose()
        else:
            await super().take(option)

    def _into(self, folder: Path, label: str) -> Option:
        return Option(label, partial(self._enter, folder))

    def _enter(self, folder: Path) -> None:
        self.entry.value = os.path.join(folder, "")
        self.entry.action_end()
