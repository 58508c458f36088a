"""A line of the form. It takes text only after Enter, so q, 1 and 2 work while moving about."""

import asyncio
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.events import Click
from textual.message import Message
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Input, Static

from dialtui.errors import InputError
from dialtui.phrases import printable
from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.fields import Field, is_number
from dialtui.ui.words import MUTED, Words, bar, plain


class Row(Widget, can_focus=True):
    """A label, a value that the arrow keys change, and room for an error."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar = [
        Binding("left", "step(-1)", show=False, priority=True),
        Binding(
            "right",
            "step(1)",
            "change",
            key_display="←→",
            priority=True,
            tooltip="Move a slider, or take the next choice",
        ),
    ]

    class Changed(Message):
        pass

    def __init__(self, draft: Draft, label: str) -> None:
        super().__init__()
        self.draft = draft
        self._label = label
        self._value, self._error = Words(classes="value"), Words(classes="error")

    @property
    def help(self) -> Content:
        raise NotImplementedError

    def is_blamed(self, key: str | None) -> bool:
        raise NotImplementedError

    def show_value(self) -> None:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        yield Static(plain(self._label), classes="label")
        yield from self.compose_value()
        yield self._error

    def compose_value(self) -> ComposeResult:
        yield self._value

    def show(self, error: InputError | None) -> None:
        self.show_value()
        blamed = error is not None and self.is_blamed(error.key)
        self._error.show(plain(f"✗ {error}" if blamed else ""))


class FieldRow(Row):
    BINDINGS: ClassVar = [
        Binding(
            "enter",
            "type",
            "type",
            key_display="enter",
            priority=True,
            tooltip="Type a value. Several, as in 0.1, 0.3, 0.5, are a sweep; none is the default",
        ),
    ]

    def __init__(self, draft: Draft, field: Field) -> None:
        super().__init__(draft, field.label)
        self.field = field
        self._editor = Editor(
            compact=True, suggester=SuggestFromList(field.choices, case_sensitive=False)
        )
        self._editor.cursor_blink = False
        self._untouched = ""

    @property
    def help(self) -> Content:
        return plain(f"{self.field.key}  ", "bold") + plain(self.field.help, MUTED)

    @property
    def is_typing(self) -> bool:
        return self.has_class("typing")

    def is_blamed(self, key: str | None) -> bool:
        return self.field.is_shown(self.draft) and self.field.is_blamed(self.draft, key)

    def compose_value(self) -> ComposeResult:
        yield self._value
        yield self._editor

    def show_value(self) -> None:
        self.display = self.field.is_shown(self.draft)
        if self.display:
            self._value.show(Content() if self.is_typing else self._described())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.is_typing and action in ("step", "type"))

    def action_step(self, by: int) -> None:
        if (value := self.field.stepped(self.draft, by)) is not None:
            self._write([value])

    def action_type(self) -> None:
        self._editor.value = self._untouched = printable(self.field.text(self.draft))
        self._editor.select_all()
        self.add_class("typing")
        self.show_value()
        self.screen.set_focus(self._editor)

    def on_click(self, click: Click) -> None:
        if click.chain > 1 and not self.is_typing:
            self.action_type()

    def on_input_blurred(self) -> None:
        if self.screen.focused is not self._editor:
            self._stop_typing(keep=True)

    async def finish_typing(self, keep: bool = True) -> None:
        if self.is_typing:
            # Keys that came in the same burst may still be on their way to the editor.
            caught_up = asyncio.Event()
            self._editor.call_later(caught_up.set)
            await caught_up.wait()
            self.screen.set_focus(self)
            self._stop_typing(keep)

    def _stop_typing(self, keep: bool) -> None:
        if self.is_typing:
            self.remove_class("typing")
            self.refresh_bindings()
            if keep and self._editor.value != self._untouched:
                self._write(self.field.parse(self._editor.value))
            self.show_value()

    def _write(self, values: list[Any]) -> None:
        try:
            self.field.write(self.draft, values)
        except InputError as error:
            self.draft.refusal = error
        self.post_message(self.Changed())

    def _described(self) -> Content:
        field, width = self.field, self.size.width - 14
        values, text = field.values(self.draft), field.text(self.draft)
        if not self.draft.is_used(field.key):
            return plain(f"{text} (unused)", MUTED)
        if len(values) > 1:
            return plain(text, "bold $accent") + plain(f" (sweep of {len(values):,})", MUTED)
        if not values:
            return plain("-", MUTED)
        if field.slider_end and is_number(values[0]):
            track = bar(values[0] / field.slider_end, min(max(width - 6, 5), 41), knob="●")
            return track + plain(f" {values[0]:.2f}" if len(text) < 4 else f" {text}")
        if field.choices and not field.suggestions:
            return plain("‹ ", MUTED) + plain(text) + plain(" ›", MUTED)
        # The end of a path says most.
        return plain(text if len(text) <= width else "…" + text[1 - max(width, 2) :])


class Editor(Input):
    BINDINGS: ClassVar = [
        Binding("enter", "screen.finish_typing(True)", "keep", key_display="enter", priority=True),
        Binding("escape", "screen.finish_typing(False)", "cancel", priority=True),
    ]
