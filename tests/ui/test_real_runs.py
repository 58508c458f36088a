import pytest

from dialtui.runs import history
from dialtui.ui.app import farewell


@pytest.fixture
def tiny(quickstart):
    settings = {"method.filters": 8, "eval.episodes": 10, "eval.validations": 1}
    for key, value in settings.items():
        quickstart = quickstart.set(key, value)
    return quickstart


async def test_from_launch_to_result(workbench, tiny):
    async with workbench(tiny) as user:
        await user.go_to("train.steps")
        await user.press("enter", "1", "2", "ctrl+r")
        await user.sees("✓ done")
        metrics = history.latest().runs[0].metrics()
        assert metrics["steps"] == 12
        await user.sees(f"Test 1-shot {metrics['accuracy_1shot']:.2f}%")
        for legend in ("T total", "P precision", "W estimate", "A 1-shot"):
            await user.sees(legend)
    assert farewell(user.app.model) == ""


async def test_a_run_outlives_the_workbench_and_is_stopped_and_resumed(workbench, tiny):
    async with workbench(tiny.set("train.steps", 1_000_000), launch=True) as user:
        await user.sees("T total")
        await user.press("q")
    plan = history.latest()
    assert plan.runs[0].status().state == "running"
    assert f"dialtui stop {plan.id}" in farewell(user.app.model)

    async with workbench() as user:
        await user.sees("T total")
        await user.press("s")
        await user.sees("■ stopped")
        await user.press("r")
        await user.sees("1 running")
        assert plan.runs[0].status().step > 0
