import pytest
from fits import finish_fit

from dialtui.spec.preset_files import load_preset


@pytest.fixture
def plan(recorded, quickstart):
    return recorded(quickstart.sweep("method.gamma", [0.1, 0.3]))


async def test_it_fills_in_and_marks_the_best_by_validation(workbench, plan, finish):
    async with workbench(attach=plan) as user:
        await user.press("4")
        await user.sees("stopped", "No run is done yet")
        finish(plan.runs[0], test=70, validation=50)
        await user.sees("70.00", "1-shot test accuracy by γ")
        finish(plan.runs[1], test=60, validation=55)
        await user.sees("Best by validation: DIAL, γ=0.3 (55.00%)")
        await user.press("right")
        await user.sees("5-shot test accuracy by γ")


async def test_the_table_and_the_figures_are_exported(
    workbench, plan, finish, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    finish(plan.runs[0], test=70.25, validation=50)
    async with workbench(attach=plan) as user:
        await user.press("4")
        await user.sees("70.25")
        await user.press("x", *"csv", "enter", "enter")
        await user.waits_until((tmp_path / "quickstart.csv").exists)
        assert "70.25" in (tmp_path / "quickstart.csv").read_text()
        await user.press("ctrl+p", *"figures .pdf", "enter")
        await user.press(*"pictures", "enter")
        await user.waits_until(lambda: len(user.told) == 2)
        assert (tmp_path / "pictures" / "quickstart.png").exists()


async def test_regression_has_its_tables_charts_and_export(
    workbench, recorded, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    plan = recorded(load_preset("np-fair").set("seed", 0).set("tasks.noisy_share", 0.3))
    for number, entry in enumerate(plan.entries):
        finish_fit(entry, above=0.5 + number, validation=-number)
    async with workbench(attach=plan) as user:
        await user.press("4")
        await user.sees("Best by validation: NP random (NLL -3.000)", "0.700±0.050")
        await user.sees("in-task NLL by noise s", "limit")
        await user.press("right")
        await user.sees("out-of-task NLL at s=0.2 by set")
        await user.press("a")
        await user.sees("0.800±0.050")  # at s=0.3
        await user.press("x", *"csv", "enter", "enter")
        await user.waits_until((tmp_path / "np-fair.csv").exists)
        assert "in-task,0.3,nll,0.8," in (tmp_path / "np-fair.csv").read_text()


async def test_a_damaged_result_is_said_to_be(workbench, plan):
    plan.runs[0].result_path.write_text("{")
    async with workbench(attach=plan) as user:
        await user.sees("Cannot read the result")
        await user.press("4")
        await user.sees("Cannot read a result")
