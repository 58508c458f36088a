"""Suspects, as `dialtui audit --review` opens it: a decision on each, and a corrected manifest."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from dialtui.errors import InputError
from dialtui.models.review import LEFT_OUT, Review
from dialtui.ui.dialogs.chooser import Chooser
from dialtui.ui.dialogs.option import Option
from dialtui.ui.dialogs.saving import ask_where
from dialtui.ui.keys import key
from dialtui.ui.listing import Listing, within
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.suspects.lineup import Lineup
from dialtui.ui.words import MUTED, Words, fitted, joined, plain, tail

_PAGE = 10
_VERDICTS = {"relabelled": "$warning", "kept": "$success", "left out": "$error"}


class LabelChooser(Chooser):
    def __init__(self, labels: list[str], decide: Callable[[str], object]) -> None:
        super().__init__("Its label", [Option(name, partial(decide, name)) for name in labels])
        self._decide = decide

    def options(self, text: str) -> list[Option]:
        known, name = super().options(text), text.strip()
        if not name or any(option.label == name for option in known):
            return known
        return [*known, Option(name, partial(self._decide, name), "a new label")]


class ReviewScreen(Page):
    ABOUT = (
        "Every image of the audit, most suspect first. The one under the cursor stands beside "
        "trusted examples of its label and of the suggested one. Decisions are saved as you make "
        "them. Your files never change: s writes a manifest with the corrected labels."
    )
    BINDINGS: ClassVar = [
        key("a", "accept", "Accept the suggested label", "accept"),
        key("r", "reject", "Reject the suggestion: the label is right", "reject"),
        key("l", "relabel", "Choose another label", "label"),
        key("u", "undo", "Take the last decision back", "undo"),
        key("s", "export", "Save a corrected manifest", "export"),
        key("x", "leave_out", "Leave the image out: it belongs to no class", "leave out"),
        key("up,left", "move(-1)"),
        key("down,right", "move(1)", "Move between the suspects", shown_as="arrows"),
        key("pageup", f"move(-{_PAGE})"),
        key("pagedown", f"move({_PAGE})"),
    ]

    def __init__(self, model: Model, review: Review) -> None:
        super().__init__(model)
        self._review, self._audit, self._data = review, review.audit, review.audit.collection
        self._ranking: list[int] = self._audit.ranking.tolist()
        self._summary, self._path = Words(classes="line"), Words(classes="line")
        self._lineup, self._list = Lineup(self._audit), Listing()
        self._longest = max(map(len, self._data.classes))
        undecided = (n for n, row in enumerate(self._ranking) if row not in review.decisions)
        self._cursor = next(undecided, 0)

    @property
    def _row(self) -> int:
        return self._ranking[self._cursor]

    def body(self) -> ComposeResult:
        yield self._summary
        with Vertical(id="body"):
            yield self._lineup
            yield self._path
            yield self._list

    def on_listing_pointed(self, pointed: Listing.Pointed) -> None:
        self.action_move(pointed.position - self._cursor)

    def show(self) -> None:
        counts = self._review.tally
        tally = [plain(f"{counts[v]:,} {v}", style) for v, style in _VERDICTS.items() if counts[v]]
        estimate = f"About {self._audit.estimate:,} of {len(self._ranking):,} look wrong"
        self._summary.show(joined([plain(estimate, "bold"), *tally]))
        self._lineup.show(self._row, self.app.has_pictures)
        self._path.show(plain(tail(self._data.paths[self._row], self.size.width - 2), MUTED))
        self._list.show(len(self._ranking), self._cursor, self._line)

    def action_move(self, by: int) -> None:
        self._cursor = within(self._cursor + by, len(self._ranking))
        self.sync()

    def action_accept(self) -> None:
        self._decide(self._audit.suggestion_for(self._row))

    def action_reject(self) -> None:
        self._decide(self._data.label_of(self._row))

    def action_leave_out(self) -> None:
        self._decide(LEFT_OUT)

    async def action_relabel(self) -> None:
        await self.app.push_screen(LabelChooser(self._data.classes, self._decide))

    def action_undo(self) -> None:
        try:
            row = self._review.undo()
        except (InputError, OSError) as error:
            self.app.tell(f"Not undone: {error}", error=True)
            return
        if row is None:
            self.app.tell("There is no decision to take back.")
        else:
            self.action_move(self._ranking.index(row) - self._cursor)

    async def action_export(self) -> None:
        title, export = "Save a corrected manifest", self._review.export
        await ask_where(self.app, title, "corrected.csv", export, suffix=".csv")

    def _decide(self, label: str) -> None:
        try:
            self._review.decide(self._row, label)
        except (InputError, OSError) as error:
            self.app.tell(f"Not saved: {error}", error=True)
        else:
            self.action_move(1)

    def _line(self, position: int) -> Content:
        row, digits = self._ranking[position], len(f"{len(self._ranking):,}")
        label, verdict = self._audit.suggestion_for(row), Content()
        if row in self._review.decisions:
            word = self._review.verdict(row)
            label = self._review.decisions[row] if word == "relabelled" else label
            verdict = plain(word, _VERDICTS[word])
        width = min(max(self._longest, len(label)), (self.size.width - digits - 24) // 2)
        given, other = (fitted(plain(name), width) for name in (self._data.label_of(row), label))
        start = plain(f"{position + 1:>{digits},} {self._audit.scores[row]:>4.0%}  ", MUTED)
        return start + given + plain(" → ", MUTED) + other + "  " + verdict
