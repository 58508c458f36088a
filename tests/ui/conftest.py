import asyncio
from contextlib import asynccontextmanager

import pytest
from textual.events import Key

from dialtui import atomic
from dialtui.data.library import Library
from dialtui.runs import history
from dialtui.runs.estimate import Pace
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Status
from dialtui.runs.placement import Placement
from dialtui.runs.planning import make_plan
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset
from dialtui.ui.app import Workbench
from dialtui.ui.compose import plan_box

PATIENCE_SECONDS = 90  # ends a hung test; nothing is timed against it
CHARACTERS = {"space": " ", "slash": "/", "question_mark": "?"}


class User:
    """Presses keys and reads the screen."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.told = []  # toasts, which do not last
        self.app.notify = lambda message, **_: self.told.append(message)

    @property
    def experiment(self):
        return self.app.model.draft.experiment

    @property
    def fields(self):
        """Compose's, of the draft's mode."""
        return [row for row in self.app.screen._rows() if hasattr(row, "field")]

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def press(self, *keys):
        """In one burst, as over a slow link, and without the pilot's wait for an idle machine."""
        for key in keys:
            self.app.post_message(Key(key, key if len(key) == 1 else CHARACTERS.get(key)))
        for _ in range(3):  # the app's queue, a widget's, and what that posts back
            await self.pilot._wait_for_screen()
        await self._laid_out()

    async def _laid_out(self):
        """Textual lays a screen out on its next frame, which a busy machine delays."""
        async with asyncio.timeout(PATIENCE_SECONDS):
            while self.app.is_running and (
                self.app._batch_count or self.app.screen._layout_required
            ):
                await asyncio.sleep(0.005)

    async def waits_until(self, condition, what="The condition never came true"):
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                while not condition():
                    await asyncio.sleep(0.02)
                    self.app.model.ledger.requests += 1
                    self.app.sync()
        except TimeoutError:
            pytest.fail(f"{what}:\n{self.screen}")

    async def sees(self, *texts):
        await self.waits_until(lambda: all(t in self.screen for t in texts), f"No {texts}")

    async def no_longer_sees(self, text):
        await self.waits_until(lambda: text not in self.screen, f"{text!r} stayed")

    async def click(self, text, right=0, times=1):
        await self.sees(text)
        y, line = next(row for row in enumerate(self.screen.split("\n")) if text in row[1])
        await self.pilot.click(offset=(line.index(text) + right, y), times=times)

    async def go_to(self, key):
        def rows():
            return [row for row in self.fields if row.field.key == key]

        await self.waits_until(rows)
        self.app.screen.set_focus(rows()[0])

    async def fill(self, key, text):
        await self.go_to(key)
        await self.press("enter")
        self.app.focused.value = text
        await self.press("enter")


@pytest.fixture
def workbench(monkeypatch):
    # Measuring the machine's pace would start PyTorch in every test.
    monkeypatch.setattr(plan_box, "machine_pace", lambda placement: Pace("cpu", 0.01, 1e-7))

    @asynccontextmanager
    async def opened(experiment=None, size=(80, 24), **options):
        app = Workbench(experiment, Placement(("cpu",)), **options)
        async with app.run_test(size=size) as pilot:
            yield (user := User(pilot))
        # The workbench outlives a bug in its background work, but a test should not.
        assert not [told for told in user.told if told.startswith("Unexpected")]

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
def regression():
    """Its pacing keeps 26, 72, 118, 164 and 210 tasks, and all from step 40."""
    settings = {
        "mode": "regression",
        "tasks.count": 256,
        "tasks.batch": 16,
        "tasks.noisy_share": 0.25,
        "model.width": 16,
        "curriculum.order": "easy-first",
        "train.steps": 60,
        "eval.episodes": 8,
    }
    return Experiment("tiny", settings=settings)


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


@pytest.fixture
def write():
    def write(run, columns, steps=range(1, 31)):
        """A series that is given one value holds it throughout."""
        full = {n: v if isinstance(v, list) else [v] * len(steps) for n, v in columns.items()}
        EventWriter(run.events_path, steps[0] - 1).write(steps, full)

    return write


@pytest.fixture
def finish():
    def finish(run, test, validation):
        metrics = {"best_step": 80}
        for shots in (1, 5):
            metrics |= {f"accuracy_{shots}shot": test, f"val_accuracy_{shots}shot": validation}
        atomic.write_json(run.result_path, metrics | {"ci95_1shot": None}, durable=False)

    return finish
