"""Each screen in poor terminals, with awkward runs."""

import math
import shutil
from dataclasses import replace

import pytest
from rich.color import Color, ColorSystem

from dialtui import atomic
from dialtui.data.library import Library
from dialtui.ui.appearance import DARK, LIGHT
from dialtui.ui.compose import plan_box
from dialtui.ui.load import Load

SCREENS = {
    "1": "wrong labels by class",
    "2": "diverged at step 2",
    "3": "A DIAL",
    "4": "test accuracy by",
    "5": "are mislabelled",
}


@pytest.fixture
def plan(recorded, quickstart, write, finish):
    """An odd name, a flat curve, a single point, NaN and infinity."""
    plan = recorded(replace(quickstart.sweep("seed", [0, 1]), name="[/b]\x1b[2J 猫"))
    for run in plan.runs:
        losses = {"loss/total": [1.0, math.nan, math.inf], "loss/primary": 0.0}
        write(run, losses | {"critic/estimate": -1.0}, range(1, 4))
        write(run, {"val/accuracy_1shot": 20.0}, [4])
        suspects = [{"row": row, "seen": 3, "dropped": 2, "loss": math.nan} for row in range(30)]
        atomic.write_json(run.snapshot_path, {"suspects": suspects})
        finish(run, 20, 20)
    return plan


async def visit(user):
    for key, text in SCREENS.items():
        await user.press(key)
        await user.sees(text, "? help", "q quit")
        assert "\x1b" not in user.screen
        yield key


async def test_through_resizing_and_after_the_folders_have_gone(workbench, plan):
    async with workbench(plan.experiment) as user:
        async for _ in visit(user):
            for size in ((20, 6), (160, 48), (80, 24)):
                await user.pilot.resize_terminal(*size)
            await user.press("y", "m")
        for run in plan.runs:
            shutil.rmtree(run.path)
        gone = {"2": "been deleted", "3": "no runs yet", "4": "0/2", "5": "been deleted"}
        for key, text in gone.items():
            await user.press(key)
            await user.sees(text)


async def test_in_ascii_without_colour(workbench, plan, monkeypatch):
    monkeypatch.setenv("DIALTUI_ASCII", "1")
    monkeypatch.setenv("NO_COLOR", "1")
    async with workbench(plan.experiment) as user:
        async for _ in visit(user):
            assert user.screen.isascii()
            strips = user.app.screen._compositor.render_strips()
            styles = {segment.style for strip in strips for segment in strip if segment.style}
            assert all(c.is_default for s in styles for c in (s.color, s.bgcolor) if c)


@pytest.mark.parametrize("theme", [DARK, LIGHT], ids=lambda theme: theme.name)
def test_colours_stay_apart_among_sixteen(theme):
    series = [theme.primary, theme.secondary, theme.accent, theme.success, theme.error]
    behind = [theme.background, theme.surface, theme.panel]

    def among_sixteen(colours):
        return {Color.parse(colour).downgrade(ColorSystem.STANDARD).number for colour in colours}

    assert len(among_sixteen(series)) == len(series)
    written = [*series, theme.foreground, theme.variables["muted"], theme.variables["rule"]]
    assert not among_sixteen(written) & among_sixteen(behind)


async def test_the_palette_switches_theme_and_ascii_and_they_are_remembered(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.press("ctrl+p", *"light theme", "enter", "ctrl+p", *"ascii", "enter")
        await user.waits_until(lambda: user.screen.isascii())
    async with workbench(quickstart) as user:
        await user.sees("a1 primary", "cpu ")
        assert user.app.theme == LIGHT.name


async def test_suspects_are_not_shown_from_other_data(workbench, plan):
    run, request = plan.runs[0], plan.entries[0].request
    train = Library().inputs(request.spec).train
    async with workbench(attach=plan) as user:
        await user.press("5")
        await user.sees("1 of 30")
        await user.press("right")
        await user.sees(f"2 of 30 · labelled {train.classes[train.given[1]]}")
        run.write_request(replace(request, fingerprints={"train": "other"}))
        await user.press("r")
        await user.sees("changed since")


def test_without_a_gpu_the_load_is_the_cpus(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    load = Load()
    load.measure("auto")
    assert load.text.startswith("cpu ") and load.text.endswith(" GB")


async def test_a_hidden_screen_takes_a_new_theme(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.sees("learner")
        colours = []
        for keys in ("", "2t1", "t2t1", "2t1"):
            for key in keys:
                await user.press(key)
                await user.pilot.pause()
            colours.append(user.app.screen.query_one("#header").styles.background)
        assert colours[0] == colours[3] != colours[1] == colours[2]


async def test_a_bug_in_background_work_is_told_and_outlived(
    workbench, quickstart, monkeypatch, dialtui_home
):
    async with workbench(quickstart) as user:
        await user.sees("1 run")
        with monkeypatch.context() as patch:
            patch.setattr(plan_box, "make_preview", lambda *_: 1 / 0)
            await user.fill("seed", "1")
            await user.waits_until(lambda: user.told)
        assert user.told.pop().startswith("Unexpected ZeroDivisionError")
        assert "Traceback" in (dialtui_home / "workbench-error.log").read_text()
        await user.fill("seed", "1, 2")
        await user.sees("2 runs")
