"""Compose: the form, the noise schedule and the plan."""

import asyncio
from contextlib import suppress
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content

from dialtui.data.library import Library
from dialtui.data.noise.quota import quota
from dialtui.errors import InputError
from dialtui.ui.background import Activity, in_background
from dialtui.ui.compose.bands import bands_of, with_new_band, without_band
from dialtui.ui.compose.fields import SECTIONS
from dialtui.ui.compose.noise_editor import NoiseEditor
from dialtui.ui.compose.preview import Preview, make_preview
from dialtui.ui.compose.rows import FieldRow, Row
from dialtui.ui.compose.summary import summary
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.words import MUTED, Words, plain

_MOVE = "Move between the fields"
_SCROLL = "Scroll the plan"


class ComposeScreen(Page):
    ABOUT = (
        "Compose holds a draft of the next experiment, saved at every change. Settings that the "
        "form does not show are kept, and listed in the plan."
    )
    AUTO_FOCUS = "Row"
    BINDINGS: ClassVar = [
        Binding("up,shift+tab", "move(-1)", show=False, priority=True, tooltip=_MOVE),
        Binding("down,tab", "move(1)", show=False, priority=True, tooltip=_MOVE),
        Binding("a", "add_band", "add band", priority=True, tooltip="Add a noise band"),
        Binding("x", "remove_band", "remove", priority=True, tooltip="Remove the selected band"),
        Binding("pageup", "scroll_plan(-1)", show=False, tooltip=_SCROLL),
        Binding("pagedown", "scroll_plan(1)", show=False, tooltip=_SCROLL),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._noise = NoiseEditor(model.draft)
        self._plan_box = VerticalScroll(id="plan", classes="box", can_focus=False)
        self._plan, self._help = Words(), Words(id="field-help")
        self._preview: Preview | None = None
        self._preparing = Activity()
        self._outdated = asyncio.Event()
        self._pointed_at: InputError | None = None

    def body(self) -> ComposeResult:
        with Horizontal(id="editors"):
            with VerticalScroll(id="form", can_focus=False):
                for title, fields in SECTIONS.items():
                    with Vertical(classes="box") as section:
                        section.border_title = title
                        yield from (FieldRow(self.model.draft, field) for field in fields)
            yield self._noise
        with self._plan_box:
            yield self._plan
        yield self._help

    def on_mount(self) -> None:
        self.run_worker(self._keep_previewing())

    def on_row_changed(self) -> None:
        self._outdated.set()
        self.sync()

    def on_descendant_focus(self) -> None:
        self.sync()

    def show(self) -> None:
        draft, error = self.model.draft, self._error()
        if error and str(error) != str(self._pointed_at):
            self._select_blamed_band(error)
        self._pointed_at = error
        draft.band = max(0, min(draft.band, len(bands_of(draft.experiment)) - 1))
        for row in self.query(Row):
            row.show(error)
        self._noise.show(self._preview)
        self._plan_box.border_title = plain(f"Plan: {draft.experiment.name}")
        self._plan.show(*self._plan_lines(error))
        focused = self._focused_row()
        self._help.show(focused.help if focused else Content())

    def point_at_error(self) -> None:
        self._pointed_at = None
        self.sync()
        if row := self._blamed_row(self._error()):
            self.set_focus(row)

    async def finish_typing(self, keep: bool = True) -> None:
        if isinstance(row := self._focused_row(), FieldRow):
            await row.finish_typing(keep)

    async def action_finish_typing(self, keep: bool) -> None:
        await self.finish_typing(keep)

    async def action_move(self, by: int) -> None:
        await self.finish_typing()
        if by > 0:
            self.focus_next(Row)
        else:
            self.focus_previous(Row)

    def action_add_band(self) -> None:
        draft, preview = self.model.draft, self._preview
        owners = []
        if preview and preview.train and not draft.invalid:
            with suppress(InputError):  # the form shows it already
                bands, train = draft.cells[0].spec.noise, preview.train
                owners = quota(bands, train.classes, train.sizes).bands.tolist()
        draft.change(with_new_band(draft.experiment, owners))
        draft.band = len(bands_of(draft.experiment)) - 1
        self._show_band()

    def action_remove_band(self) -> None:
        draft = self.model.draft
        if bands_of(draft.experiment):
            draft.change(without_band(draft.experiment, draft.band))
            self._show_band()

    def action_scroll_plan(self, by: int) -> None:
        self._plan_box.scroll_relative(y=by * self._plan_box.size.height, animate=False)

    def _show_band(self) -> None:
        self.set_focus(self._noise.band_row)
        self.on_row_changed()

    async def _keep_previewing(self) -> None:
        """One preview at a time, so that a held key builds no backlog."""
        library = Library(self._preparing.report)
        while True:
            self._outdated.clear()
            experiment = self.model.draft.experiment
            self._preview = await in_background(partial(make_preview, experiment, library))
            self._preparing.text = ""
            self.sync()
            await self._outdated.wait()

    def _error(self) -> InputError | None:
        draft, preview = self.model.draft, self._preview
        is_current = preview is not None and preview.experiment is draft.experiment
        return draft.refusal or draft.invalid or (preview.error if preview and is_current else None)

    def _plan_lines(self, error: InputError | None) -> list[Content]:
        lines = []
        if error:
            where = "Mend the marked field to launch." if self._blamed_row(error) else str(error)
            lines.append(plain(f"✗ {where}", "$error"))
        elif self._preparing.text or not (self._preview and self._preview.plan):
            lines.append(plain(self._preparing.text or "Checking the data", MUTED))
        else:
            lines += summary(self._preview.plan)
        if problem := self.model.draft.save_problem:
            lines.insert(0, plain(problem, "$warning"))
        return lines

    def _select_blamed_band(self, error: InputError) -> None:
        match (error.key or "").split("."):
            case ["noise", number, *_] if number.isdecimal():
                self.model.draft.band = int(number) - 1

    def _blamed_row(self, error: InputError | None) -> Row | None:
        return next((row for row in self.query(Row) if error and row.is_blamed(error.key)), None)

    def _focused_row(self) -> Row | None:
        nodes = self.focused.ancestors_with_self if self.focused else []
        return next((node for node in nodes if isinstance(node, Row)), None)
