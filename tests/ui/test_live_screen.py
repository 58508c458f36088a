import math
import shutil
from dataclasses import replace

import pytest

from dialtui import atomic
from dialtui.locks import try_lock
from dialtui.runs.folder import Status


@pytest.fixture
def plan(recorded, quickstart):
    return recorded(quickstart)


async def test_a_small_terminal_shows_four_plots_and_space_the_rest(workbench, plan, write):
    write(plan.runs[0], {"loss/total": 1.25, "critic/estimate": 0.5, "cleansing/dropped": 0.4})
    histogram = {"edges": [0, 1, 2], "right": [5, 1], "wrong": None, "cut": 1.5}
    atomic.write_json(plan.runs[0].snapshot_path, {"step": 30, "histogram": histogram})
    async with workbench(attach=plan) as user:
        for text in ("total 1.25", "estimate 0.500", "dropped 40%", "precision unknown"):
            await user.sees(text)
        await user.sees("No validation yet")
        assert "Feature map" not in user.screen
        await user.press("space")
        await user.sees("cut 1.5")
        await user.pilot.resize_terminal(160, 48)
        await user.sees("total 1.25", "Feature map")


async def test_plots_that_a_run_will_never_fill_give_their_room_away(workbench, plan, write):
    write(plan.runs[0], {"loss/total": 1.25})
    write(plan.runs[0], {"val/accuracy_3shot": 61.5}, steps=[31])
    async with workbench(attach=plan) as user:
        await user.sees("3-shot 61.5%")
        await user.sees("Seeds")
        assert "Cleansing" not in user.screen and "Wasserstein" not in user.screen


async def test_a_loss_that_is_not_finite_is_reported(workbench, plan, write):
    write(plan.runs[0], {"loss/total": 1e38, "loss/primary": math.inf}, steps=range(7, 9))
    async with workbench(attach=plan) as user:
        await user.sees("diverged at step 7")
        await user.press("m", "m")
        await user.sees("primary undefined")


async def test_a_worker_that_dies_is_not_shown_as_running(workbench, plan):
    run = plan.runs[0]
    run.write_status(Status("running", 40, "training", "", "cpu", 20, 3, 700_000_000))
    lease = try_lock(run.lease_path)
    async with workbench() as user:
        await user.sees("40/100 · 20.0 steps/s · 0:03 left · 0.7 GB · cpu")
        lease.close()
        await user.sees("! interrupted")
        await user.no_longer_sees("steps/s")


async def test_a_deleted_folder_takes_its_curves_with_it(workbench, plan, write):
    write(plan.runs[0], {"loss/total": 1.25})
    async with workbench(attach=plan) as user:
        await user.sees("total 1.25")
        shutil.rmtree(plan.runs[0].path)
        await user.sees("folder has been deleted")
        await user.no_longer_sees("total 1.25")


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
            await user.press("a")
            await user.sees("DIAL, seed=1")


async def test_a_result_says_when_it_saw_test_images(workbench, recorded, quickstart):
    plan = recorded(quickstart.set("data.auxiliary", "test").set("eval.shots", [1]))
    metrics = {"accuracy_1shot": 61.25, "ci95_1shot": None, "best_step": 80}
    atomic.write_json(plan.runs[0].result_path, metrics)
    async with workbench(attach=plan) as user:
        await user.sees("Test 1-shot 61.25%")
        assert "saw test images" in user.screen


async def test_zoom_log_scale_and_a_cursor_that_reads_what_was_written(workbench, plan, write):
    write(plan.runs[0], {"loss/total": [n / 10 for n in range(1, 101)]}, range(1, 101))
    plan.runs[0].write_status(Status("stopped", step=50))
    async with workbench(attach=plan) as user:
        await user.sees("T total", "Validation")
        await user.press("z", "m", "m", "y", "c")
        await user.sees("step 50", "total 5.00", "raw, log", "0.1┤")
        assert "Validation" not in user.screen
        await user.press("left")
        await user.sees("step 49", "total 4.90")
        await user.click("0.1┤", right=4)
        await user.sees("step 0", "total -")
        await user.press("escape", "escape")
        await user.sees("total 10.0", "Validation")


async def test_the_log_is_text_and_is_followed(workbench, plan):
    plan.runs[0].log_path.write_bytes(b"cannot open [/data/x] \x1b[2J\xff\n")
    async with workbench(attach=plan) as user:
        await user.press("l")
        await user.sees("cannot open [/data/x] ?[2J")
        plan.runs[0].log_path.write_text("line\n" * 100 + "the last word")
        await user.sees("the last word")


async def test_a_launch_elsewhere_is_noticed(workbench, recorded, quickstart):
    async with workbench(quickstart) as user:
        await user.press("2")
        await user.sees("Nothing has been launched yet")
        recorded(replace(quickstart, name="from-next-door"))
        await user.sees("from-next-door")


async def test_an_attached_experiment_stays_until_another_is_chosen(workbench, plan, recorded):
    async with workbench(attach=plan) as user:
        recorded(replace(plan.experiment.set("seed", 9), name="later"))
        await user.waits_until(lambda: "later has been launched; e opens it." in user.told)
        assert user.app.model.watch.plan is plan
        await user.press("e", *"later", "enter")
        await user.sees("DIAL · later")


async def test_the_list_of_experiments_counts_finished_runs(workbench, quickstart, recorded):
    plan = recorded(quickstart.sweep("seed", [0, 1, 2]))
    plan.runs[1].result_path.write_text("{}")
    async with workbench(quickstart) as user:
        await user.press("e")
        await user.sees("1 of 3 runs done", "Sweeps seed")


async def test_series_of_a_plugin_are_drawn(workbench, plan, write):
    write(plan.runs[0], {"loss/total": 1.25, "loss/reverse": 0.75, "[b]mine": 0.5})
    async with workbench(attach=plan) as user:
        await user.sees("reverse 0.750", "The method's own series", "[b]mine 0.500")


async def test_an_unfinished_experiment_is_mentioned_at_the_start(workbench, plan):
    async with workbench() as user:
        await user.waits_until(lambda: user.app._notifications)
        assert "quickstart is unfinished" in next(iter(user.app._notifications)).message
