"""A key's one declaration, which the foot of the screen, the help and the palette all read."""

from typing import Any

from textual.binding import ActiveBinding, Binding
from textual.screen import Screen


def key(keys: str, action: str, meaning: str = "", label: str = "", shown_as: str = "") -> Binding:
    """With a label, it is offered at the foot of the screen."""
    # Priority keys are handled in the order typed, even when they arrive in one burst.
    return Binding(
        keys, action, label, bool(label), shown_as or None, priority=True, tooltip=meaning
    )


def keys_of(screen: Screen[Any]) -> list[ActiveBinding]:
    """Those that work now, each action once."""
    first: dict[str, ActiveBinding] = {}
    for active in screen.active_bindings.values():
        if active.binding.priority and (active.binding.tooltip or active.binding.show):
            first.setdefault(active.binding.action, active)
    return list(first.values())


def name_of(binding: Binding) -> str:
    return binding.key_display or {"escape": "esc"}.get(binding.key, binding.key)
