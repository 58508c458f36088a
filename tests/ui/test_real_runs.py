import os
import signal

import psutil
import pytest

from dialtui.runs import history
from dialtui.ui.app import farewell


@pytest.fixture
def tiny(quickstart):
    settings = {"method.filters": 8, "eval.episodes": 10, "eval.validations": 1}
    for key, value in settings.items():
        quickstart = quickstart.set(key, value)
    return quickstart


async def test_from_launch_to_result_suspects_and_a_fork(workbench, tiny):
    async with workbench(tiny) as user:
        await user.go_to("train.steps")
        await user.press("enter", "1", "2", "ctrl+r")
        await user.sees("✓ done")
        metrics = history.latest().runs[0].metrics()
        assert metrics["steps"] == 12
        await user.sees(f"Test 1-shot {metrics['accuracy_1shot']:.2f}%")
        for legend in ("T total", "P precision", "W estimate", "A 1-shot"):
            await user.sees(legend)
        await user.press("5")
        await user.sees("dropped most", "are mislabelled", "▀", "labelled ")
        await user.press("tab")
        await user.sees("image 1", "view 3")

        await user.press("2", "f", *"0.2", "tab", "tab", "tab", "7", "tab", *"1e-5", "enter")
        await user.sees("✓ done", "fork of", "parent to 12")
        fork = history.latest().entries[0].spec
        assert (fork.method.gamma, fork.train.steps, fork.train.lr) == (0.2, 7, 1e-5)
        await user.press("3")
        await user.sees("B fork: DIAL, γ=0.2", "A DIAL, γ=0.5")
    assert farewell(user.app.model) == ""


async def test_a_run_outlives_the_workbench_and_is_stopped_resumed_and_killed(workbench, tiny):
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
        await user.sees("● training")
        assert plan.runs[0].status().step > 0

        os.kill(worker_of(plan.runs[0]), signal.SIGKILL)
        await user.no_longer_sees("● training")
        await user.press("3")
        await user.sees(plan.runs[0].status().state)
        assert not plan.runs[0].status().active


def worker_of(run):
    family = psutil.Process().children(recursive=True)
    return next(p.pid for p in family if p.status() != "zombie" and run.id in p.cmdline())
