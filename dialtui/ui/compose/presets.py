"""Opening presets in the form, and saving it as one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from dialtui.errors import InputError
from dialtui.spec.preset_files import load_preset, shipped_presets
from dialtui.ui.dialogs.browser import Browser
from dialtui.ui.dialogs.chooser import Chooser
from dialtui.ui.dialogs.confirm import Confirm
from dialtui.ui.dialogs.option import Option
from dialtui.ui.dialogs.saving import ask_where

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench


async def choose_preset(app: "Workbench") -> None:
    await app.push_screen(Chooser("Open a preset", list(_options(app))))


async def save_as_preset(app: "Workbench") -> None:
    draft = app.model.draft
    is_own = draft.file and draft.file not in shipped_presets()
    proposed = str(draft.file) if is_own else f"{draft.experiment.name}.toml"
    await ask_where(app, "Save as a preset", proposed, draft.save_as, suffix=".toml")


def _options(app: "Workbench") -> Iterator[Option]:
    browse = partial(Browser, "Open a preset", partial(_offer, app), ".toml")
    yield Option("Browse…", lambda: app.push_screen(browse()), "a TOML file of your own")
    for name in sorted(shipped_presets(), key=lambda name: name != "quickstart"):
        description = load_preset(name).description
        yield Option(name, partial(_offer, app, name), description, description)


async def _offer(app: "Workbench", preset: str | Path) -> None:
    def open_it() -> None:
        try:
            app.model.draft.open(str(preset))
        except InputError as error:
            app.tell(str(error), error=True)

    if app.model.draft.is_edited:
        question = f"The draft is not saved as a preset. Replace it with {preset}?"
        await app.push_screen(Confirm("Open a preset", question, open_it))
    else:
        open_it()
