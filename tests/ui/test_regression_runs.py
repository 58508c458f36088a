import math

import numpy as np
import pytest

from dialtui import atomic
from dialtui.runs import history
from dialtui.ui.plots.task import task_figure
from dialtui.ui.runs.record import Record
from dialtui.ui.runs.shortlist import Query

TASK = {
    "noise": 0.2,
    "context_x": [-0.5, 0.5],
    "context_y": [-1, 1],
    "x": [-1, 1],
    "mean": [0, 0.5],
    "std": [0.1, 0.25],
}


async def test_from_launch_to_result_and_a_fork(workbench, regression):
    async with workbench(regression, size=(160, 48), launch=True) as user:
        await user.sees("✓ done")
        metrics = history.latest().runs[0].metrics()
        test = next(t for t in metrics["tests"] if (t["set"], t["noise"]) == ("in-task", 0.2))
        await user.sees(f"s=0.2 {test['nll']:.3f} ± {test['ci95']:.3f}")
        await user.sees(f"limit {test['oracle_nll']:.3f}", f"as trained {metrics['val_nll']:.3f}")
        await user.sees("kept 100%", "chance 25%", "L its limit", "M mean ± 2σ", "out s=0")
        assert "Cleansing" not in user.screen and "Validation accuracy" not in user.screen
        await user.press("5")
        await user.sees("A regression run has no images")

        await user.press("2", "f", *"0.5", "tab", "tab", "tab", "7", "enter")
        await user.sees("✓ done", "fork of", "parent to 60", "chance 50%")
        await user.press("3")
        await user.sees("B fork: NP easy-first, noisy share=0.5", "val/nll")


async def test_a_log_scale_hides_no_negative_nll(workbench, recorded, regression, write):
    plan = recorded(regression)
    write(plan.runs[0], {"loss/total": -0.75, "loss/nll": -0.75, "pacing/kept": 0.28})
    write(plan.runs[0], {"val/nll_in_noisy": 0.05, "val/limit_in_noisy": -0.159}, [31])
    async with workbench(attach=plan) as user:
        await user.sees("total -0.750", "kept 28%", "s=0.2 0.050", "its limit -0.159")
        await user.press("y")
        await user.waits_until(lambda: user.screen.count("linear: it goes below 0") == 2)
        assert "TN" in user.screen  # the ends of both curves


def test_a_prediction_has_a_band_of_two_deviations():
    (band,) = task_figure(TASK).shades
    np.testing.assert_allclose([band.low, band.high], [[-0.2, 0], [0.2, 1]])


def test_a_wild_prediction_leaves_the_points_in_view():
    assert task_figure(TASK | {"std": [1e9, 1e9]}).y.high == 2
    assert "not finite" in task_figure(TASK | {"mean": [None, math.inf]}).warning


@pytest.fixture
def mixed(recorded, quickstart, regression, write, finish):
    """From the best of each mode to the worst, and then one that has not ended."""
    fewshot = recorded(quickstart).runs[0]
    finish(fewshot, 50, 61.5)
    write(fewshot, {"val/accuracy_1shot": 61.5})
    runs = recorded(regression.sweep("model.name", ["cnp", "np", "anp"])).runs
    for run, nll in zip(runs, (-0.25, 0.5), strict=False):
        test = {"set": "in-task", "noise": 0.2, "nll": -nll, "ci95": None, "oracle_nll": None}
        atomic.write_json(run.result_path, {"val_nll": nll, "best_step": 60, "tests": [test]})
        write(run, {"val/nll": nll})
    return [Record(run.id, 0, 0, False) for run in (fewshot, *runs)]


def test_each_mode_is_ranked_apart_and_filtered_by_its_own_words(mixed):
    ids = [record.id for record in mixed]
    assert Query(order="validation").apply(reversed(mixed)) == ids
    assert Query("dial").apply(mixed) == ids[:1]
    assert Query("regression 25% fourier").apply(mixed) == ids[1:]
    assert Query("model=np easy-first").apply(mixed) == ids[2:3]


async def test_both_modes_are_listed_and_overlaid(workbench, mixed):
    async with workbench(size=(160, 48)) as user:
        await user.press("3")
        await user.sees("61.5%  1-shot 50.0", "-0.25  NLL s=0.2 0.25", "0.50   NLL s=0.2 -0.50")
        await user.press("a")
        await user.sees("DIAL 61.5%", "CNP easy-first -", "Differences")
        await user.press("right")
        await user.sees("val/nll", "DIAL -", "CNP easy-first -0.250", " NP easy-first 0.500")
