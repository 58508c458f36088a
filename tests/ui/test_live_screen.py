import math
import shutil
from dataclasses import replace

import pytest

from dialtui import atomic
from dialtui.locks import try_lock
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Status


def write(run, columns, steps=range(1, 31)):
    """Each series holds one value throughout."""
    EventWriter(run.events_path, steps[0] - 1).write(
        steps, {name: [value] * len(steps) for name, value in columns.items()}
    )


@pytest.fixture
def plan(recorded, quickstart):
    return recorded(quickstart)


async def test_a_small_terminal_shows_four_plots_and_tab_the_rest(workbench, plan):
    write(plan.runs[0], {"loss/total": 1.25, "critic/estimate": 0.5, "cleansing/dropped": 0.4})
    histogram = {"edges": [0, 1, 2], "right": [5, 1], "wrong": None, "cut": 1.5}
    atomic.write_json(plan.runs[0].snapshot_path, {"step": 30, "histogram": histogram})
    async with workbench(attach=plan) as user:
        for text in ("total 1.25", "estimate 0.500", "dropped 40%", "precision unknown"):
            await user.sees(text)
        assert "No validation yet" in user.screen and "Feature map" not in user.screen
        await user.press("tab")
        await user.sees("cut 1.5")
        await user.pilot.resize_terminal(160, 48)
        await user.sees("total 1.25")
        assert "Feature map" in user.screen


async def test_plots_that_a_run_will_never_fill_give_their_room_away(workbench, plan):
    write(plan.runs[0], {"loss/total": 1.25})
    write(plan.runs[0], {"val/accuracy_3shot": 61.5}, steps=[31])
    async with workbench(attach=plan) as user:
        await user.sees("3-shot 61.5%")
        assert "Results" in user.screen
        assert "Cleansing" not in user.screen and "Wasserstein" not in user.screen


async def test_a_loss_that_is_not_finite_is_reported(workbench, plan):
    write(plan.runs[0], {"loss/total": 1e38, "loss/primary": math.inf}, steps=range(7, 9))
    async with workbench(attach=plan) as user:
        await user.sees("diverged at step 7")
        await user.press("m")
        await user.sees("primary undefined")


async def test_a_worker_that_dies_is_not_shown_as_running(workbench, plan):
    run = plan.runs[0]
    run.write_status(Status("running", 40, "training", "", "cpu", 20, 3, 700_000_000))
    lease = try_lock(run.lease_path)
    async with workbench() as user:
        await user.sees("40/100 · 20.0 steps/s · 0:03 left · 0.7 GB · cpu")
        lease.close()
        await user.sees("! interrupted")
        assert "steps/s" not in user.screen


async def test_a_deleted_folder_takes_its_curves_with_it(workbench, plan):
    write(plan.runs[0], {"loss/total": 1.25})
    async with workbench(attach=plan) as user:
        await user.sees("total 1.25")
        shutil.rmtree(plan.runs[0].path)
        await user.sees("folder has been deleted")
        assert "total 1.25" not in user.screen


async def test_names_and_failures_stay_text(workbench, recorded, quickstart):
    plan = recorded(replace(quickstart, name="[/b]\x1b[2J"))
    plan.runs[0].write_status(Status("failed", message="cannot open [/data/x]"))
    async with workbench(plan.experiment, attach=plan) as user:
        await user.sees("cannot open [/data/x]")
        assert "[/b]?[2J" in user.screen
        await user.press("1")
        await user.sees("Plan: [/b]?[2J")


async def test_the_running_run_is_followed_until_another_is_chosen(workbench, recorded, quickstart):
    second = recorded(quickstart.sweep("seed", [0, 1, 2])).runs[1]
    second.write_status(Status("running", phase="training"))
    with try_lock(second.lease_path):
        async with workbench() as user:
            await user.sees("run 2 of 3")
            await user.press("right")
            await user.sees("DIAL, seed=2")
            await user.press("f")
            await user.sees("DIAL, seed=1")


async def test_a_result_says_when_it_saw_test_images(workbench, recorded, quickstart):
    plan = recorded(quickstart.set("data.auxiliary", "test").set("eval.shots", [1]))
    metrics = {"accuracy_1shot": 61.25, "ci95_1shot": None, "best_step": 80}
    atomic.write_json(plan.runs[0].result_path, metrics)
    async with workbench(attach=plan) as user:
        await user.sees("Test 1-shot 61.25%")
        assert "saw test images" in user.screen
