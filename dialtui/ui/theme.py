"""Colours from the 256-colour palette that stay apart when a terminal has only 16."""

from textual.theme import Theme

DARK = Theme(
    name="dialtui-dark",
    primary="#5fd7ff",
    secondary="#ff87ff",
    accent="#ffd75f",
    success="#5fd75f",
    warning="#ffd75f",
    error="#ff5f5f",
    foreground="#e4e4e4",
    background="#121212",
    surface="#1c1c1c",
    panel="#303030",
    variables={
        "footer-background": "#1c1c1c",
        "footer-key-foreground": "#5fd7ff",
        "input-selection-background": "#005f87",
    },
)
# Variables of our own, for a theme that does not give them.
EXTRA_VARIABLES = {"muted": "#949494", "rule": "#585858"}
