"""The foot of a screen: as many of its keys as fit. Each can be clicked."""

from textual.binding import Binding
from textual.content import Content

from dialtui.ui.keys import keys_of, name_of
from dialtui.ui.words import Words, clickable, plain

_GAP = Content("  ")


class KeyLine(Words):
    ALLOW_SELECT = False

    def offer(self) -> None:
        shown = [active for active in keys_of(self.screen) if active.binding.show]
        own = [_offered(active.binding) for active in shown if active.node is not self.app]
        general = [_offered(active.binding) for active in shown if active.node is self.app]
        while _GAP.join(own + general).cell_length > self.app.size.width - 2 and own:
            general.pop(-3) if len(general) > 2 else own.pop()  # help and quit always stay
        self.show(_GAP.join(own + general))


def _offered(binding: Binding) -> Content:
    text = plain(name_of(binding), "bold $primary") + plain(f" {binding.description}")
    return clickable(text, f"app.simulate_key({binding.key!r})")
