"""Compose: the form, the noise schedule or the pacing, and the plan."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content

from dialtui.errors import InputError
from dialtui.spec.command_line import command_line
from dialtui.spec.schema import belongs_to
from dialtui.ui.compose.bands import bands_of, with_new_band, without_band
from dialtui.ui.compose.editor import Editor
from dialtui.ui.compose.form import Form
from dialtui.ui.compose.noise_editor import NoiseEditor
from dialtui.ui.compose.plan_box import PlanBox
from dialtui.ui.compose.preview import owners_of
from dialtui.ui.compose.rows import FieldRow, Row
from dialtui.ui.compose.task_pane import TaskPane
from dialtui.ui.dialogs.option import Option
from dialtui.ui.keys import key
from dialtui.ui.listing import within
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.words import Words


class ComposeScreen(Page):
    ABOUT = (
        "Compose holds a draft of the next experiment, saved at every change. The mode is at the "
        "top, and each mode has a draft of its own. The common settings come first, and all the "
        "others below them. Any field with several values is a sweep."
    )
    BINDINGS: ClassVar = [
        key("up", "move(-1)"),
        key("down", "move(1)", "Move between the fields", shown_as="↑↓"),
        key("ctrl+r", "app.launch", "Launch the draft; finished runs are kept", "launch"),
        key("tab,shift+tab", "cross", "Go over to the noise, or back", "noise"),
        key("a", "add_band", "Add a noise band", "add band"),
        key("x", "remove_band", "Remove the selected noise band", "remove"),
        key("o", "open", "Open a preset", "open"),
        key("slash", "find", "Find a setting", "find", "/"),
        key("ctrl+s", "save", "Save the draft as a preset", "save"),
        key("u", "undo", "Undo the last change", "undo"),
        key("c", "copy", "Copy the equal command line"),
        key("pageup", "scroll_plan(-1)"),
        key("pagedown", "scroll_plan(1)", "Scroll the plan", shown_as="pgup pgdn"),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._form, self._tasks = Form(model.draft, self.sync), TaskPane()
        self._noise, self._plan = NoiseEditor(model.draft), PlanBox(model, self.sync)
        self._editor, self._help = Editor(), Words(id="field-help")
        self._left_from: Row | None = None
        self._pointed_at: InputError | None = None
        self._shown: object = None

    def body(self) -> ComposeResult:
        with Horizontal(id="editors"):
            yield self._form
            yield self._noise
            yield self._tasks
        yield self._plan
        yield self._help
        yield self._editor

    def on_mount(self) -> None:
        self.set_focus(self._form.sheet.rows[0], scroll_visible=False)

    def on_row_changed(self) -> None:
        self.sync()

    def on_descendant_focus(self) -> None:
        self.sync()

    async def on_field_row_opened(self) -> None:
        if isinstance(row := self.focused, FieldRow):
            await self.action_pick() if row.field.is_data else self.action_type()

    def show(self) -> None:
        self._follow_mode()
        draft, error = self.model.draft, self._plan.error
        if error and str(error) != str(self._pointed_at):
            self._select_blamed_band(error)
        self._pointed_at = error
        draft.band = within(draft.band, len(bands_of(draft.experiment)))
        rows = self._rows()
        state = (draft.experiment, draft.band, error, len(rows), self.model.datasets_added)
        if (state, id(self._plan.preview)) != self._shown:
            self._shown = (state, id(self._plan.preview))
            for row in rows:
                row.show(error)
            (self._noise if self._noise.display else self._tasks).show(self._plan.preview)
        self._plan.show(error_is_marked=bool(self._blamed_row()))
        self._editor.follow_row()
        self._help.show(current.help if (current := self._row()) else Content())

    def commands(self) -> Iterator[Option]:
        for row in self._rows():
            if isinstance(row, FieldRow) and row.display:
                value = row.field.text(self.model.draft)
                yield Option(row.field.key, partial(self.set_focus, row), value, row.field.help)

    def point_at_error(self) -> None:
        self._pointed_at = None
        self.sync()
        if row := self._blamed_row():
            self.set_focus(row)

    async def finish_typing(self) -> None:
        await self._editor.action_finish(keep=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        row = self._row()
        return {
            "pick": isinstance(row, FieldRow) and row.field.is_data,
            "cross": self._noise.display,
            "add_band": self._noise.display,
            "remove_band": self._is_in_noise() and bool(bands_of(self.model.draft.experiment)),
            "undo": bool(self.model.draft.earlier),
        }.get(action, True)

    async def action_move(self, by: int) -> None:
        await self.finish_typing()
        await self._wait_for_sheet()
        # Textual's own order goes by position, which keys typed ahead of the first frame lack.
        rows, row = [row for row in self._rows() if row.display], self._row()
        self.set_focus(rows[(rows.index(row) + by) % len(rows) if row in rows else 0])
        self.sync()  # now, so that the help comes in the same frame

    async def action_cross(self) -> None:
        await self.finish_typing()
        if self._is_in_noise():
            self.set_focus(self._left_from or self._form.sheet.rows[0])
            return
        self._left_from, draft = self._row(), self.model.draft
        amounts = (
            row
            for row in self._noise.fields
            if row.display and row.field.step and row.field.values(draft)
        )
        self.set_focus(next(amounts, self._noise.band_row))

    def action_type(self, start: str = "") -> None:
        if isinstance(self.focused, FieldRow):
            self._editor.open(self.focused, start)

    async def action_pick(self) -> None:
        from dialtui.ui.compose.data_picker import DataPicker

        if isinstance(self.focused, FieldRow):
            await DataPicker(self.app, self.focused).open()

    async def action_find(self) -> None:
        from dialtui.ui.dialogs.chooser import Chooser

        await self._wait_for_sheet()
        await self._form.sheet.has_all.wait()
        await self.app.push_screen(Chooser("Find a setting", list(self.commands())))

    async def action_open(self) -> None:
        from dialtui.ui.compose.presets import choose_preset

        await choose_preset(self.app)

    async def action_save(self) -> None:
        from dialtui.ui.compose.presets import save_as_preset

        await self.finish_typing()
        await save_as_preset(self.app)

    def action_undo(self) -> None:
        self.model.draft.undo()
        self.sync()

    def action_copy(self) -> None:
        draft = self.model.draft
        if draft.invalid:
            self.point_at_error()
        else:
            self.app.copy_to_clipboard(command_line(draft.experiment, draft.file))
            self.app.tell("The command is on the clipboard, if the terminal allows that.")

    def action_add_band(self) -> None:
        draft, preview = self.model.draft, self._plan.preview
        owners = []
        if preview and preview.train and not draft.invalid:
            with suppress(InputError):  # the form shows it already
                owners = owners_of(draft.cells[0].spec.noise, preview.train)
        draft.change(with_new_band(draft.experiment, owners))
        draft.band = len(bands_of(draft.experiment)) - 1
        self._show_band()

    def action_remove_band(self) -> None:
        draft = self.model.draft
        draft.change(without_band(draft.experiment, draft.band))
        self._show_band()

    def action_scroll_plan(self, by: int) -> None:
        self._plan.scroll_relative(y=by * self._plan.size.height, animate=False)

    async def _wait_for_sheet(self) -> None:
        """A key may be typed straight after a change of mode."""
        self._follow_mode()
        await self._form.sheet.has_common.wait()

    def _follow_mode(self) -> None:
        self._form.follow_mode()
        has_bands = belongs_to(self.model.draft.mode, "noise")
        if (self._noise.display, self._tasks.display) != (has_bands, not has_bands):
            self._noise.display, self._tasks.display = has_bands, not has_bands
            self._left_from = None
        if (row := self._row()) and row not in self._rows():
            self.set_focus(self._form.mode_row)

    def _rows(self) -> list[Row]:
        """Those of the draft's mode."""
        bands = [self._noise.band_row, *self._noise.fields] if self._noise.display else []
        return [*self._form.rows, *bands]

    def _show_band(self) -> None:
        self.set_focus(self._noise.band_row)
        self.sync()

    def _select_blamed_band(self, error: InputError) -> None:
        match (error.key or "").split("."):
            case ["noise", number, *_] if number.isdecimal():
                self.model.draft.band = int(number) - 1

    def _blamed_row(self) -> Row | None:
        error = self._plan.error
        return (
            next((row for row in self._rows() if row.is_blamed(error.key)), None) if error else None
        )

    def _row(self) -> Row | None:
        return self._editor.row or (self.focused if isinstance(self.focused, Row) else None)

    def _is_in_noise(self) -> bool:
        row = self._row()
        return row is not None and row.parent is self._noise
