import asyncio
from contextlib import asynccontextmanager

import pytest

from dialtui.data.library import Library
from dialtui.runs import history
from dialtui.runs.folder import Status
from dialtui.runs.plan import make_plan
from dialtui.runs.tickets import Placement
from dialtui.spec.preset_files import load_preset
from dialtui.ui.app import Workbench

PATIENCE_SECONDS = 240  # ends a hung test; nothing is timed against it


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.press = pilot.press

    @property
    def experiment(self):
        return self.app.model.draft.experiment

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def sees(self, text):
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while text not in self.screen:
                    await asyncio.sleep(0.05)
                    self.app.sync()
        except TimeoutError:
            pytest.fail(f"{text!r} never appeared:\n{self.screen}")

    async def go_to(self, key):
        rows = self.app.screen.query("FieldRow")
        next(row for row in rows if row.field.key == key).focus()
        await self.pilot.pause()

    async def fill(self, key, text):
        await self.go_to(key)
        await self.press("enter")
        self.app.focused.value = text
        await self.press("enter")


@pytest.fixture
def workbench():
    @asynccontextmanager
    async def opened(experiment=None, size=(80, 24), **options):
        app = Workbench(experiment, Placement(("cpu",)), **options)
        async with app.run_test(size=size) as pilot:
            await pilot.pause()
            yield User(pilot)

    return opened


@pytest.fixture
def quickstart():
    """The preset with the settings that the tests count on."""
    settings = {
        "noise": [{"ratio": 0.2}],
        "method.alpha1": 0.5,
        "method.alpha2": 0.2,
        "method.gamma": 0.5,
        "train.steps": 100,
    }
    experiment = load_preset("quickstart")
    for key, value in settings.items():
        experiment = experiment.set(key, value)
    return experiment


@pytest.fixture
def recorded():
    """Gives an experiment the folders of stopped runs, for a test to fill."""

    def record(experiment):
        plan = make_plan(experiment, Library())
        history.record(plan)
        for entry in plan.distinct:
            entry.run.write_request(entry.request)
            entry.run.write_status(Status("stopped"))
        return plan

    return record
