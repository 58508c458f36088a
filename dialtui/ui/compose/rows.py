"""A line of the form. It takes text only on request, so q, 1 and 2 work while moving about."""

from dataclasses import dataclass
from typing import Any, ClassVar

from textual.content import Content
from textual.events import Click, MouseDown, MouseEvent, MouseMove
from textual.geometry import Region
from textual.message import Message
from textual.widget import Widget

from dialtui.catalogue.availability import availability
from dialtui.catalogue.datasets import dataset_names
from dialtui.errors import InputError
from dialtui.spec.references import split_reference
from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.fields import Field, is_number
from dialtui.ui.keys import key
from dialtui.ui.words import MUTED, bar, fitted, plain, tail

LABEL_WIDTH = 13


class Row(Widget, can_focus=True):
    """A label, a value that the arrow keys change, and room for an error."""

    ALLOW_SELECT = False
    BINDINGS: ClassVar = [
        key("left", "move(-1)"),
        key("right", "move(1)", "Move a slider, or take the next value", "change", "←→"),
    ]

    class Changed(Message):
        pass

    def __init__(self, draft: Draft, label: str, label_width: int = LABEL_WIDTH) -> None:
        super().__init__()
        self.draft = draft
        self._label, self._label_width = label, label_width
        self._error = ""

    @property
    def help(self) -> Content:
        raise NotImplementedError

    @property
    def value_region(self) -> Region:
        """On the screen."""
        x, y, width, _ = self.content_region
        return Region(x + self._label_width, y, width - self._label_width, 1)

    def is_blamed(self, key: str | None) -> bool:
        raise NotImplementedError

    def value(self, width: int) -> Content:
        raise NotImplementedError

    def show(self, error: InputError | None) -> None:
        blame = f"✗ {error}" if error and self.is_blamed(error.key) else ""
        self.refresh(layout=blame != self._error)
        self._error = blame
        self.set_class(bool(blame), "-blamed")

    def render(self) -> Content:
        label = (
            plain(f"▸{self._label}", "bold $primary")
            if self.has_focus
            else plain(f" {self._label}", MUTED)
        )
        width = (self.size.width or self.app.size.width // 3) - self._label_width - 1
        line = fitted(label, self._label_width) + fitted(self.value(width), width)
        return line + "\n" + plain(self._error, "$error") if self._error else line


class FieldRow(Row):
    BINDINGS: ClassVar = [
        key("space", "screen.pick", "Pick data: what is ready, a folder or a download", "pick"),
        key("enter", "screen.type", "Type a value, or several: 0.1, 0.3, 0.5", "type"),
        # The other digits go to screens, but every share begins with one of these.
        key("0", "screen.type('0')"),
        key("full_stop", "screen.type('0.')"),
        key("s", "sweep", "Sweep the field's usual values, or end its sweep", "sweep"),
    ]

    @dataclass
    class Opened(Message):
        """By a double click."""

    def __init__(self, draft: Draft, field: Field, label_width: int = LABEL_WIDTH) -> None:
        super().__init__(draft, field.label, label_width)
        self.field = field
        self.display = field.is_shown(draft)

    @property
    def help(self) -> Content:
        return plain(f"{self.field.key}  ", "bold") + plain(self.field.help, MUTED)

    def is_blamed(self, key: str | None) -> bool:
        return self.field.is_shown(self.draft) and self.field.is_blamed(self.draft, key)

    def show(self, error: InputError | None) -> None:
        self.display = self.field.is_shown(self.draft)
        super().show(error)

    def write(self, values: list[Any]) -> None:
        try:
            self.field.write(self.draft, values)
        except InputError as error:
            self.draft.refusal = error
        self.post_message(self.Changed())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "move" or not self.field.is_data

    def action_move(self, by: int) -> None:
        if (value := self.field.stepped(self.draft, by)) is not None:
            self.write([value])

    def action_sweep(self) -> None:
        try:
            self.write(self.field.swept(self.draft))
        except InputError as error:
            self.notify(str(error))

    def on_mouse_down(self, event: MouseDown) -> None:
        self._slide(event)

    def on_mouse_move(self, event: MouseMove) -> None:
        if event.button and self.has_focus:
            self._slide(event)

    def on_click(self, click: Click) -> None:
        x = click.x - self._label_width
        if self.field.choices and 0 <= x < len(self.field.text(self.draft)) + 4:
            self.action_move(-1 if x < 2 else 1)
        elif click.chain > 1:
            self.post_message(self.Opened())

    def value(self, width: int) -> Content:
        field = self.field
        if not field.is_shown(self.draft):
            return Content()
        values, text = field.values(self.draft), field.text(self.draft)
        if not self.draft.is_used(field.key):
            return plain(f"{text} (unused)", MUTED)
        if len(values) > 1:
            return plain(text, "bold $accent") + plain(" (sweep)", MUTED)
        if not values:
            return plain("-", MUTED)
        if self._is_slider():
            track = bar(values[0] / field.slider_end, _track(width), knob="●")
            return track + plain(f" {values[0]:.2f}" if len(text) < 4 else f" {text}")
        if field.choices:
            return plain("‹ ", MUTED) + plain(text) + plain(" ›", MUTED)
        state = _readiness(text) if field.is_data else Content()
        return plain(tail(text, width - state.cell_length)) + state

    def _is_slider(self) -> bool:
        values = self.field.values(self.draft)
        is_one = len(values) == 1 and is_number(values[0])
        return bool(self.field.slider_end) and is_one and self.draft.is_used(self.field.key)

    def _slide(self, event: MouseEvent) -> None:
        field, x = self.field, event.x - self._label_width
        track = _track(self.size.width - self._label_width - 1)
        if self._is_slider() and 0 <= x < track:
            steps = round(x / (track - 1) * field.slider_end / field.step)
            self.write([round(steps * field.step, 9)])


class ModeRow(FieldRow):
    """It shows every choice, so that the other mode is seen to be there."""

    def on_click(self, click: Click) -> None:
        click.prevent_default()
        x = click.x - self._label_width
        for mode in self.field.choices:
            if 0 <= x < len(self._choice(mode)):
                self.write([mode])
            x -= len(self._choice(mode))

    def value(self, width: int) -> Content:
        return Content().join(map(self._choice, self.field.choices))

    def _choice(self, mode: str) -> Content:
        if mode in self.field.values(self.draft):
            return plain(f"● {mode} ", "bold $accent")
        return plain(f"○ {mode} ", MUTED)


def _track(width: int) -> int:
    return min(max(width - 5, 5), 41)


def _readiness(reference: str) -> Content:
    name, _ = split_reference(reference)
    if name not in dataset_names():
        return Content()
    return (
        plain("  ready", "$success") if availability(name).ready else plain("  missing", "$warning")
    )
