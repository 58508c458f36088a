"""Writing a file of the user's: where, and whether to replace what is there."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dialtui.errors import InputError
from dialtui.phrases import some_of
from dialtui.ui.dialogs.confirm import Confirm
from dialtui.ui.dialogs.questions import Questions

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench


async def ask_where(
    app: "Workbench",
    title: str,
    proposed: str,
    write: Callable[[Path], object],
    replaced: Callable[[Path], list[Path]] = lambda path: [path],
    suffix: str = "",
) -> None:
    """`replaced` gives the files that writing would put in place. A new name gets the `suffix`."""

    def read(answers: list[str]) -> Callable[[], object]:
        if not (text := answers[0].strip()) or not text.isprintable():
            raise InputError("Type a path.")
        path = os.path.abspath(os.path.expanduser(text))
        is_whole = path.endswith(suffix) or os.path.lexists(path)
        return partial(guarded, Path(path if is_whole else path + suffix))

    async def guarded(path: Path) -> None:
        save = partial(app.attempt, partial(write, path), f"Saved {path}")
        if taken := [str(file) for file in replaced(path) if os.path.lexists(file)]:
            await app.push_screen(Confirm(title, f"Replace {some_of(taken)}?", save))
        else:
            save()

    about = f"A relative path starts in {os.getcwd()}"
    await app.push_screen(Questions(title, about, {"path": proposed}, read))
