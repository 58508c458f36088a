"""The plan, worked out in the background while the form is edited."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import VerticalScroll

from dialtui.errors import InputError
from dialtui.runs.estimate import Pace, machine_pace, seconds_left
from dialtui.runs.plan import Plan
from dialtui.spec.experiment import Experiment
from dialtui.ui.background import Activity, Slow
from dialtui.ui.compose.preview import Preview, make_preview
from dialtui.ui.compose.summary import Summary, summarise
from dialtui.ui.model import Model
from dialtui.ui.words import MUTED, Words, joined, plain

if TYPE_CHECKING:
    from dialtui.data.library import Library


class PlanBox(VerticalScroll, can_focus=False):
    def __init__(self, model: Model, on_news: Callable[[], object]) -> None:
        super().__init__(classes="box")
        self._model, self._text = model, Words()
        self._preparing = Activity()
        self._libraries: dict[int, Library] = {}
        self._preview = Slow[Preview](self, on_news)
        self._pace = Slow[Pace | None](self, on_news)
        self._summaries = Slow[Summary](self, on_news)

    @property
    def preview(self) -> Preview | None:
        """The latest, which may be of the draft as it was a moment ago."""
        return self._preview.answer

    @property
    def error(self) -> InputError | None:
        draft, preview = self._model.draft, self.preview
        is_current = preview is not None and preview.experiment == draft.experiment
        return draft.refusal or draft.invalid or (preview.error if preview and is_current else None)

    def compose(self) -> ComposeResult:
        yield self._text

    def show(self, error_is_marked: bool) -> None:
        model, draft = self._model, self._model.draft
        question = (repr(draft.experiment), draft.file, model.datasets_added)
        self._preview.ask(question, partial(self._previewed, draft.experiment, draft.invalid))
        title = plain(f"Plan: {draft.experiment.name}")
        if error := self.error:
            where = "Mend the marked field to launch." if error_is_marked else str(error)
            lines = [plain(f"✗ {where}", "$error")]
        elif summary := self._summary():
            title, lines = joined([title, summary.headline]), summary.lines
        else:
            lines = [plain(self._preparing.text or "Checking the data", MUTED)]
        warnings = filter(None, (draft.save_problem, model.fetching.text))
        self._text.show(*(plain(warning, "$warning") for warning in warnings), *lines)
        if self.border_title != title.markup:
            self.border_title = title

    def _summary(self) -> Summary | None:
        preview, model = self.preview, self._model
        if not preview or not preview.plan or self._preparing.text:
            return None
        pace = self._pace.ask(model.placement, self._measured_pace)
        question = (self._preview.question, pace, model.ledger.revision)
        return self._summaries.ask(
            question, partial(self._summed_up, preview.plan, preview.command, pace)
        )

    def _previewed(self, experiment: Experiment, invalid: InputError | None) -> Preview:
        from dialtui.data.library import Library

        if invalid:
            return Preview(experiment, error=invalid)
        if (added := self._model.datasets_added) not in self._libraries:
            self._libraries = {added: Library(self._preparing.report)}
        preview = make_preview(experiment, self._model.draft.file, self._libraries[added])
        self._preparing.text = ""
        return preview

    def _measured_pace(self) -> Pace | None:
        try:
            return machine_pace(self._model.placement)
        except (OSError, ValueError, TypeError):  # the plan does without a time
            return None

    def _summed_up(self, plan: Plan, command: str, pace: Pace | None) -> Summary:
        seconds = seconds_left(plan.distinct, pace, self._model.placement) if pace else None
        return summarise(plan, command, seconds)
