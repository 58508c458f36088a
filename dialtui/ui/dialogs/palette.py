"""Every command of a screen, by name."""

from functools import partial

from dialtui.ui.dialogs.chooser import Chooser
from dialtui.ui.dialogs.option import Option
from dialtui.ui.keys import keys_of, name_of
from dialtui.ui.page import Page


def palette(page: Page) -> Chooser:
    keyed = [
        Option(
            binding.tooltip, partial(page.app.run_action, binding.action, node), name_of(binding)
        )
        for node, binding, *_ in keys_of(page)
        # Moving about is no command.
        if binding.tooltip
        and binding.action != "palette"
        and "move" not in binding.action.split("(")
    ]
    ascii_mode = Option("Switch ASCII mode on or off", page.app.action_ascii)
    return Chooser("Commands", [*keyed, ascii_mode, *page.commands()])
