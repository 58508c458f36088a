import pytest

from dialtui.data.library import Library
from dialtui.runs.folder import stored_runs
from dialtui.spec.experiment import Experiment


async def test_arrow_keys_move_a_slider_and_the_formula(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.press("down", "down", "down", "down", "right", "right")
        await user.sees("loss = 0.6·primary + 0.4·auxiliary + 0.2·W1")
        assert user.experiment.values("method.alpha1") == [0.6]


async def test_a_typed_list_is_a_sweep_that_arrow_keys_leave_alone(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.go_to("method.gamma")
        await user.press("enter", *"0.1,0.2", "enter", "right")
        await user.sees("2 runs")
        assert user.experiment.axes == {"method.gamma": [0.1, 0.2]}


async def test_letters_are_text_only_while_typing(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.press("enter", *"q2ax")
        await user.sees("q2ax")
        await user.press("escape")
        assert user.experiment == quickstart
        await user.press("2")
        await user.sees("Nothing has been launched yet")


async def test_a_bad_value_shows_at_its_field_and_stops_the_launch(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.fill("method.gamma", "1.5")
        await user.press("down", "2", "ctrl+r")
        await user.sees("method.gamma cannot be 1.5")
        assert user.app.focused.field.key == "method.gamma"
        assert stored_runs() == []


async def test_a_missing_folder_is_refused_and_its_name_stays_text(workbench, quickstart):
    async with workbench(quickstart, size=(160, 48)) as user:
        await user.fill("data.primary", "/no/[/b]\x1b[31m")
        await user.press("ctrl+r")
        await user.sees("There is no folder /no/[/b]?[31m")
        assert stored_runs() == []


async def test_the_draft_returns_with_the_settings_that_the_form_hides(workbench, quickstart):
    async with workbench(quickstart.set("train.lr", 0.02).sweep("episode.ways", [3, 5])) as user:
        await user.fill("seed", "7")
        edited = user.experiment
    async with workbench(size=(160, 48)) as user:
        await user.sees("episode.ways = 3, 5")
        assert user.experiment == edited
        assert (edited.values("seed"), edited.values("train.lr")) == ([7], [0.02])


async def test_a_damaged_draft_gives_way_to_the_quickstart(workbench, dialtui_home):
    dialtui_home.mkdir(exist_ok=True)
    (dialtui_home / "draft.toml").write_text("not = [toml")
    async with workbench() as user:
        assert user.experiment.name == "quickstart"


async def test_bands_are_added_changed_and_removed_with_an_exact_count(workbench, quickstart):
    total = len(Library().train(quickstart.cells()[0].spec).labels)
    async with workbench(quickstart) as user:
        await user.fill("noise.classes", "1-3,5")
        await user.fill("noise.count", "10")
        await user.sees(f" 40 of {total:,} wrong")
        await user.press("a")
        await user.fill("noise.classes", "6-7")
        await user.fill("noise.count", "3")
        await user.sees(f" 46 of {total:,} wrong")
        await user.press("x")
        await user.sees(f" 40 of {total:,} wrong")
        await user.press("x")
        await user.sees(f" 0 of {total:,} wrong")


async def test_an_overlap_shows_at_the_band_that_causes_it(workbench, quickstart):
    bands = [{"classes": "1-5", "ratio": 0.2}, {"classes": "5-9", "ratio": 0.2}]
    async with workbench(quickstart.set("noise", bands)) as user:
        await user.sees("Noise bands 1 and 2 overlap")
        assert "2 of 2" in user.screen


async def test_the_plan_marks_test_images_and_counts_finished_runs(workbench, quickstart, recorded):
    experiment = quickstart.set("data.auxiliary", "test").sweep("seed", [0, 1])
    recorded(experiment).runs[0].result_path.write_text("{}")
    async with workbench(experiment) as user:
        await user.sees("1 already done · † sees test images")


@pytest.mark.parametrize("key", ["seed", "method.name", "method.gamma", "noise.ratio"])
async def test_nonsense_in_a_field_is_an_error_and_not_a_crash(workbench, key):
    async with workbench(Experiment().set("noise.ratio", 0.1)) as user:
        for text in ("nan", "[[1]]", "{a = 1}", "2020-01-01", "9" * 400):
            await user.fill(key, text)
            await user.sees("✗")
            await user.press("left")


async def test_help_lists_the_keys_and_closes(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.press("question_mark")
        await user.sees("Add a noise band")
        await user.press("2", "escape")
        await user.sees("Plan: quickstart")
