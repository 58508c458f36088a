"""Suspects: the training images that a run drops most, and one of its auxiliary tasks."""

from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from dialtui.data.library import Library
from dialtui.runs.folder import Run
from dialtui.ui.background import Slow
from dialtui.ui.keys import key
from dialtui.ui.listing import Listing, within
from dialtui.ui.model import Model
from dialtui.ui.page import Page
from dialtui.ui.suspects.evidence import Evidence, gather
from dialtui.ui.suspects.gallery import Gallery
from dialtui.ui.words import MUTED, Words, joined, plain


class SuspectsScreen(Page):
    ABOUT = (
        "Suspects shows the run that Live shows. Under each image are its given label, how often "
        "it was dropped of the times that it was a query and, where noise was injected, whether "
        "that label is wrong. The list holds still while the run trains; r reads it again."
    )
    BINDINGS: ClassVar = [
        key("left", "move(-1, 0)"),
        key("right", "move(1, 0)", "Move between the images", shown_as="arrows"),
        key("up", "move(0, -1)"),
        key("down", "move(0, 1)"),
        key("tab", "switch", "Switch between the suspects and an auxiliary task", "auxiliary task"),
        key("pageup", "turn(-1)"),
        key("space,pagedown", "turn(1)", "Show the next page", "more"),
        key("z,enter", "zoom", "Make the images larger, or smaller", "zoom"),
        key("n", "other_run(1)", "Show the next run of the sweep", "next run"),
        key("p", "other_run(-1)", "Show the run before"),
        key("r", "reread", "Read the list again", "refresh"),
    ]

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._headline, self._summary = Words(classes="line"), Words(classes="line")
        self._gallery, self._detail = Gallery(), Words(id="picture-detail")
        self._evidence = Slow[Evidence](self, self.sync)
        self._library = Library()
        self._auxiliary = self._large = False
        self._cursor = self._readings = self._step_read = 0

    def body(self) -> ComposeResult:
        yield self._headline
        with Vertical(id="body"):
            yield self._summary
            yield self._gallery
            yield self._detail

    def on_screen_suspend(self) -> None:
        self._readings += 1

    def on_listing_pointed(self, pointed: Listing.Pointed) -> None:
        self._cursor = pointed.position
        self._large ^= pointed.clicks > 1
        self.sync()

    def show(self) -> None:
        watch = self.model.watch
        if not self.say_unless_watching() or not (run := watch.entry.run):
            self._headline.show()
            return
        position = f"run {watch.position + 1:,} of {len(watch.entries):,}"
        facts = (plain(position, MUTED), plain(run.id, MUTED))
        self._headline.show(joined([plain(watch.entry.title, "bold"), *facts]))
        if not self._has_images():
            self.say_instead(
                "A regression run has no images to suspect.",
                "Live's Pacing panel (2) shows how many of the kept tasks are noisy.",
            )
            return
        evidence = self._evidence_of(run)
        if evidence is None or not evidence.tiles:
            self.say_instead(evidence.summary if evidence else "Opening the images")
            return
        self.say_instead()
        self._cursor, count = within(self._cursor, len(evidence.tiles)), len(evidence.tiles)
        self._summary.show(plain(evidence.summary))
        self._gallery.show(evidence, self._cursor, self._large, self.app.has_pictures)
        place = plain(f"{self._cursor + 1} of {count}", MUTED)
        self._detail.show(joined([place, evidence.tiles[self._cursor].detail]))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        runs = len(self.model.watch.entries)
        if action in ("move", "turn", "zoom"):
            return not self.has_class("-empty")
        return runs > 1 if action == "other_run" else runs > 0 and self._has_images()

    def action_move(self, across: int, down: int) -> None:
        self._cursor += across + down * self._gallery.columns
        self.sync()

    def action_turn(self, by: int) -> None:
        self.action_move(0, by * self._gallery.rows)

    def action_switch(self) -> None:
        self._auxiliary, self._cursor = not self._auxiliary, 0
        self.sync()

    def action_zoom(self) -> None:
        self._large = not self._large
        self.sync()

    def action_other_run(self, by: int) -> None:
        self.model.watch.move(by)
        self.action_reread()

    def action_reread(self) -> None:
        self._readings, self._cursor = self._readings + 1, 0
        self.sync()

    def _has_images(self) -> bool:
        return self.model.watch.entry.spec.has_effect("data.primary")

    def _evidence_of(self, run: Run) -> Evidence | None:
        status, before = self.model.watch.status, self._evidence.answer
        # Pictures are dear to send, so a run that has some is read again only when it ends.
        if status.active and not (before and before.tiles):
            self._step_read = status.step
        question = (run.id, self._auxiliary, status.state, self._step_read, self._readings)
        evidence = self._evidence.ask(
            question, partial(gather, run, self._auxiliary, self._library)
        )
        asked = self._evidence.question
        return evidence if isinstance(asked, tuple) and asked[:2] == question[:2] else None
