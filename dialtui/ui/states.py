"""How each state of a run looks. The mark tells it without the colour."""

from textual.content import Content

from dialtui.ui.words import MUTED, plain

LOOKS = {
    "queued": ("○", MUTED),
    "running": ("●", "$primary"),
    "done": ("✓", "$success"),
    "stopped": ("■", "$warning"),
    "failed": ("✗", "$error"),
    "interrupted": ("!", "$error"),
    "missing-data": ("?", "$warning"),
    "unreadable": ("?", "$error"),
}


def marked(state: str, word: str) -> Content:
    mark, style = LOOKS[state]
    return plain(f"{mark} {word}", style)
