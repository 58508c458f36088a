"""The keys that change how curves are looked at, on any screen that has some."""

from dataclasses import replace
from typing import ClassVar

from dialtui.ui.keys import key
from dialtui.ui.page import Page


class CurvesPage(Page):
    BINDINGS: ClassVar = [
        key("m", "smooth", "Smooth the curves: a little, heavily, or not at all"),
        key("y", "log_scale", "Switch to a log scale, or back"),
    ]

    def action_smooth(self) -> None:
        self.model.lens = self.model.lens.with_next_smoothing()
        self.sync()

    def action_log_scale(self) -> None:
        self.model.lens = replace(self.model.lens, log=not self.model.lens.log)
        self.sync()
