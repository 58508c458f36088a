import pytest

from dialtui.runs import control, history
from dialtui.spec.preset_files import load_preset
from dialtui.ui.compose.draft import Draft


async def test_each_mode_has_its_own_form_and_draft(workbench, quickstart):
    fewshot = quickstart.sweep("method.gamma", [0.1, 0.3])
    async with workbench(fewshot) as user:
        await user.press("up", "right", "down", "right")  # typed ahead of the new form
        await user.sees("● regression", "‹ rbf ›", "--preset np-quickstart --set tasks.family=rbf")
        edited = load_preset("np-quickstart").set("tasks.family", "rbf")
        assert user.experiment == edited
        await user.press("a", "tab", "x")
        assert user.experiment == edited
        assert "Noise" not in user.screen and "learner" not in user.screen

        await user.press("u", "u")
        await user.sees("● fewshot", "learner", "wrong labels by class")
        assert (user.experiment, user.app.focused.field.key) == (fewshot, "mode")
        await user.click("○ regression")
        await user.sees("noisy share")
        await user.press("left")
        assert user.experiment == fewshot


def test_the_other_modes_draft_outlives_the_workbench(quickstart):
    Draft(quickstart.set("seed", 7)).switch_to("regression")
    draft = Draft(None)
    assert draft.mode == "regression"
    draft.switch_to("fewshot")
    assert draft.experiment == quickstart.set("seed", 7)


@pytest.mark.parametrize("typed", ["fewshot, regression", "other", "[1]"])
async def test_the_mode_is_one_of_the_two(workbench, regression, typed):
    async with workbench(regression) as user:
        await user.fill("mode", typed)
        await user.sees("Choose one mode")
        assert user.experiment == regression


async def test_the_pictures_and_the_plan_follow_the_form(workbench, regression):
    async with workbench(regression, size=(160, 48)) as user:
        await user.sees("all from step 40", "context s=0.2", "T truth")
        await user.sees("NP easy-first: loss = NLL + 0.0001·KL, on 256 tasks, 64 of them noisy")
        await user.fill("tasks.noise", "0.5")
        await user.fill("train.steps", "10")
        await user.sees("context s=0.5", "Too short to finish its pacing", "with 46% of them")
        await user.go_to("curriculum.order")
        await user.press("s")
        await user.sees("4 runs", "--sweep curriculum.order=none,easy-first,hard-first,random")
        await user.fill("curriculum.order", "none")
        await user.sees("all, with no pacing", "linear (unused)")
        await user.fill("tasks.noisy_share", "2")
        await user.sees("tasks.noisy_share cannot be 2", "The pictures need")


async def test_a_csv_is_picked_shown_and_saved_in_a_preset(workbench, regression, tmp_path):
    path = tmp_path / "[b] series.csv"
    rows = (f"{task},{x},{task * x}\n" for task in range(20) for x in range(9))
    path.write_text("task,x,y\n" + "".join(rows))
    async with workbench(regression, size=(160, 48)) as user:
        await user.press("down", "space", "enter")
        await user.sees("../")
        await user.press(*str(tmp_path / "[b"), "enter")
        await user.sees("[b] series.csv", "fourier (unused)", "on 14 tasks, 4 of them noisy")
        assert "context s=0.2" in user.screen and "truth" not in user.screen
        await user.press("ctrl+s", *str(tmp_path / "mine"), "enter")
        await user.waits_until((tmp_path / "mine.toml").exists)
        assert load_preset(str(tmp_path / "mine.toml")).values("tasks.file") == [str(path)]

        await user.fill("tasks.file", "/no/such.csv")
        await user.sees("Mend the marked field")
        await user.press("space", "down", "enter")
        await user.sees("T truth")
        assert user.experiment == regression


async def test_a_launch_that_passes_the_plan_by_tells_its_notes(workbench, regression, monkeypatch):
    monkeypatch.setattr(control, "launch", lambda plan, placement: history.record(plan))
    async with workbench(regression.set("train.steps", 10), launch=True) as user:
        await user.waits_until(lambda: any("Too short to finish" in told for told in user.told))
