import shutil
import threading

import pytest

from dialtui.locks import try_lock
from dialtui.runs import control, history
from dialtui.runs.folder import Run, Status, stored_runs
from dialtui.ui.plots.lens import Lens
from dialtui.ui.runs.overlay import Overlay
from dialtui.ui.runs.record import Record
from dialtui.ui.runs.shortlist import Query


@pytest.fixture
def plan(recorded, quickstart, write, finish):
    plan = recorded(quickstart.sweep("method.gamma", [0.1, 0.3]).sweep("seed", [0, 1]))
    for entry in plan.entries:
        score = 100 * entry.spec.method.gamma + 4 * entry.spec.seed
        write(entry.run, {"loss/total": score, "val/accuracy_1shot": score})
        finish(entry.run, 90 - score, score)
    return plan


async def test_selected_runs_are_grouped_over_seeds_and_their_settings_compared(workbench, plan):
    async with workbench(plan.experiment, size=(120, 36)) as user:
        await user.press("3")
        await user.sees("4 runs", "Settings", "✓ done")
        await user.press("a")
        await user.sees("γ=0.1 ×2 12.0%", "γ=0.3 ×2 32.0%", "░", "Differences", "method.gamma")
        assert "method.alpha1" not in user.screen
        await user.press("right", "g")
        await user.sees("loss/total", "γ=0.3, seed=1 34.0")


def test_a_band_is_one_sample_deviation_about_the_mean(plan):
    records = [Record(e.run.id, 0, 0, True) for e in plan.entries if e.spec.method.gamma == 0.1]
    (band,) = Overlay().compare(records, True, 0, Lens()).figure.shades
    assert (band.low[-1], band.high[-1]) == pytest.approx((12 - 8**0.5, 12 + 8**0.5))


async def test_filter_and_sort_by_validation(workbench, plan):
    async with workbench(plan.experiment) as user:
        await user.press("3")
        await user.sees("✓ done")
        await user.press("slash", *"gamma=0.1 done", "enter", "o")
        await user.sees("2 of 4 runs", "by validation")
        await user.waits_until(lambda: user.screen.index("14.0") < user.screen.index("10.0"))
        await user.click("Val")
        await user.waits_until(lambda: user.screen.index("10.0") < user.screen.index("14.0"))
        await user.press("enter")
        await user.sees("run 1 of 4", "Test 1-shot 80.00%")


async def test_nothing_is_deleted_without_a_yes(workbench, plan):
    async with workbench(plan.experiment) as user:
        await user.press("3")
        await user.sees("✓ done")
        await user.press("space", "space", "d")
        await user.sees("Delete 2 runs")
        await user.press("enter", "escape")
        assert len(stored_runs()) == 4
        await user.press("d", "y")
        await user.sees("─ 2 runs ─")
        assert len(stored_runs()) == 2


async def test_only_active_runs_are_stopped_and_only_unfinished_ones_resumed(
    workbench, plan, monkeypatch
):
    launched = []
    monkeypatch.setattr(control, "resume", lambda runs, _: launched.extend(run.id for run in runs))
    plan.runs[1].result_path.unlink()
    plan.runs[1].write_status(Status("failed", message="out of memory"))
    plan.runs[2].result_path.unlink()
    plan.runs[2].write_status(Status("running", 25))
    with try_lock(plan.runs[2].lease_path):
        async with workbench(plan.experiment) as user:
            await user.press("3")
            await user.sees("✗ failed", "● running 25%")
            await user.press("a", "r", "s")
            await user.waits_until(lambda: launched == [plan.runs[1].id])
            await user.waits_until(plan.runs[2].stop_path.exists)
    assert [run for run in plan.runs if run.stop_path.exists()] == [plan.runs[2]]


@pytest.mark.parametrize("spec", ['{"format": 1, "spec"', "[1, 2]", '{"format": 1, "spec": 3}'])
async def test_a_damaged_folder_is_listed_and_can_be_deleted(workbench, plan, spec):
    damaged = Run("0123456789ab")
    damaged.path.mkdir()
    damaged.spec_path.write_text(spec)
    plan.runs[0].events_path.write_text("[1]\n")
    async with workbench(plan.experiment) as user:
        await user.press("3")
        await user.sees("5 runs", "? unreadable", "Cannot read it")
        await user.press("a", "o", "escape", "slash", *"unreadable", "enter")
        await user.sees("1 of 5 runs")
        await user.press("f", "enter", "d", "y")
        await user.sees("0 of 4 runs")


async def test_a_newer_folder_is_refused_and_an_experiment_goes_with_its_last_run(workbench, plan):
    newer = Run("0123456789ab")
    newer.path.mkdir()
    newer.spec_path.write_text('{"format": 99}')
    async with workbench(plan.experiment) as user:
        await user.press("3")
        await user.sees("5 runs", "? unreadable")
        await user.press("a", "d", "y")
        await user.waits_until(lambda: any("upgrade dialtui" in told for told in user.told))
        assert len(stored_runs()) == 5
        shutil.rmtree(newer.path)
        await user.sees("4 selected")
        await user.press("d", "y")
        await user.waits_until(lambda: "Deleted 4 runs." in user.told)
        assert history.latest() is None


async def test_a_folder_deleted_elsewhere_leaves_the_list_and_the_selection(workbench, plan):
    async with workbench(plan.experiment) as user:
        await user.press("3")
        await user.sees("✓ done")
        await user.press("a")
        shutil.rmtree(plan.runs[0].path)
        await user.sees("3 runs", "3 selected")


async def test_a_fork_with_a_bad_value_stays_in_its_dialog(workbench, plan):
    plan.runs[0].checkpoint_path.write_bytes(b"")
    async with workbench(attach=plan) as user:
        await user.press("f", *"1.5", "enter")
        await user.sees("method.gamma cannot be 1.5", "learning rate")


@pytest.mark.parametrize(
    ("words", "count"), [("seed=1", 4), ("gamma=0.1", 4), ("0%", 4), ("20% seed=10", 2), ("γ=", 8)]
)
def test_a_filter_matches_numbers_whole(recorded, quickstart, words, count):
    experiment = quickstart.sweep("method.gamma", [0.1, 0.15]).sweep("seed", [1, 10])
    plan = recorded(experiment.sweep("noise.1.ratio", [0, 0.2]))
    assert len(Query(words).apply(Record(run.id, 0, 0, False) for run in plan.runs)) == count


async def test_keys_typed_ahead_of_a_slow_filter_delete_nothing(workbench, plan, monkeypatch):
    may_end, apply = threading.Event(), Query.apply
    async with workbench(plan.experiment) as user:
        await user.press("3")
        await user.sees("✓ done")
        monkeypatch.setattr(Query, "apply", lambda *given: may_end.wait() and apply(*given))
        await user.press("slash", *"failed", "enter", "a", "d", "y")
        may_end.set()
        await user.sees("0 of ")
        assert "selected" not in user.screen
        assert len(stored_runs()) == 4


async def test_deleting_names_the_runs_and_warns_of_hidden_ones(workbench, plan):
    async with workbench(plan.experiment, size=(160, 48)) as user:
        await user.press("3")
        await user.sees("✓ done")
        await user.press("a", "slash", *"gamma=0.1", "enter")
        await user.sees("2 of 4 runs")
        await user.press("d")
        await user.sees("Delete 4 runs", "(DIAL,", "hides")
