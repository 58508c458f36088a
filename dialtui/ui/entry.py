"""A line to type on."""

import asyncio

from textual.widgets import Input


class Entry(Input):
    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(value, placeholder, compact=True)
        self.cursor_blink = False  # which would send bytes for ever

    async def typed(self) -> str:
        """The text, with the keys that came in the same burst and are still on their way."""
        caught_up = asyncio.Event()
        if self.call_later(caught_up.set):
            await caught_up.wait()
        return self.value
