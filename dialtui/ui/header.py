"""The top line: the screens, the device's load and the queue."""

from collections.abc import Iterable

from textual.content import Content

from dialtui.phrases import tallied
from dialtui.ui.model import Model
from dialtui.ui.states import LOOKS
from dialtui.ui.words import MUTED, clickable, joined, plain


def header(model: Model, modes: Iterable[str], current: str, width: int) -> Content:
    tabs = Content().join(_tab(n, mode, mode == current) for n, mode in enumerate(modes, 1))
    counts = model.ledger.active
    in_words = plain(tallied(counts))
    in_marks = Content(" ").join(
        plain(f"{LOOKS[state][0]}{count}", LOOKS[state][1]) for state, count in counts.items()
    )
    load, fetching = plain(model.load.text, MUTED), plain(model.fetching.text, "$warning")
    room = width - tabs.cell_length - 1
    forms = (joined(parts) for parts in ([fetching, load, in_words], [load, in_words]))
    fitting = (form for form in forms if form.cell_length <= room)
    facts = next(fitting, joined([load, in_marks], " "))
    return tabs + " " * max(0, room - facts.cell_length) + facts


def _tab(number: int, mode: str, chosen: bool) -> Content:
    label = plain(f" {number} {mode.title()} ", "bold reverse $primary" if chosen else MUTED)
    return clickable(label, f"app.go({mode!r})")
