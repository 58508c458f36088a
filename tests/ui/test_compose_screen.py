import pytest

from dialtui.data.library import Library
from dialtui.runs.folder import stored_runs
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset
from dialtui.spec.settings import FIELDS
from dialtui.ui.compose.draft import Draft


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
        await user.sees("There is no folder or file /no/[/b]?[31m")
        assert stored_runs() == []


async def test_the_draft_returns_with_every_setting(workbench, quickstart):
    async with workbench(quickstart.set("train.lr", 0.02).sweep("episode.ways", [3, 5])) as user:
        await user.fill("seed", "7")
        edited = user.experiment
    async with workbench(size=(160, 48)) as user:
        await user.sees("episode.ways=3,5")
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
        await user.sees("Noise bands 1 and 2 overlap", "2 of 2")


async def test_the_plan_marks_test_images_and_counts_finished_runs(workbench, quickstart, recorded):
    experiment = quickstart.set("data.auxiliary", "test").sweep("seed", [0, 1])
    recorded(experiment).runs[0].result_path.write_text("{}")
    async with workbench(experiment) as user:
        await user.sees("2 runs · 1 done · about", "second", "† sees test images")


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


async def test_every_setting_has_a_field_with_help_that_can_be_found(workbench, quickstart):
    async with workbench(quickstart) as user:
        fields = {}
        for _ in ("fewshot", "regression"):
            await user.go_to("eval.validations")
            fields |= {row.field.key: row.field for row in user.fields}
            await user.go_to("mode")
            await user.press("right")
        assert FIELDS.keys() - fields.keys() == {
            "noise",
            "method.plugins",
            "train.parent",
            "train.first_step",
        }
        assert all(field.schema.description for field in fields.values())
        await user.press("slash", *"train.lr", "enter", "right")
        await user.sees("The learning rate", "0.002")
        await user.press("slash", *"augment", "enter", "s")
        assert user.experiment.axes == {"method.augment": [False, True]}


async def test_the_mouse_sets_a_slider_and_u_takes_it_back(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.click("α1 primary", right=12)
        await user.waits_until(lambda: user.experiment.values("method.alpha1") == [0])
        await user.press("u")
        assert user.experiment == quickstart
        await user.click("3 Runs")
        await user.sees("There are no runs yet")


async def test_a_file_band_has_its_exact_count(workbench, quickstart, tmp_path):
    train = Library().train(quickstart.cells()[0].spec)
    labels = tmp_path / "labels.csv"
    rows = "".join(f"{name},{train.classes[-1]}\n" for name in train.images.names()[:3])
    labels.write_text("path,label\n" + rows)
    band = {"kind": "file", "source": str(labels)}
    async with workbench(quickstart.set("noise", [band])) as user:
        await user.sees(" 3 of ")


async def test_saving_keeps_the_report_and_asks_before_replacing(workbench, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("precious")
    async with workbench(load_preset("table1-mini")) as user:
        await user.fill("seed", "4")
        await user.press("ctrl+s", *str(path), "enter")
        await user.sees("Replace")
        await user.press("enter", "n")
        assert path.read_text() == "precious"
        await user.press("ctrl+s", *str(path), "enter", "y")
        await user.waits_until(lambda: not user.app.model.draft.is_edited)
    saved = load_preset(str(path))
    assert (saved.values("seed"), saved.layout) == ([4], load_preset("table1-mini").layout)


async def test_opening_a_preset_asks_before_an_edited_draft_goes(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.fill("seed", "4")
        await user.press("o", *"fig1", "enter")
        await user.sees("The draft is not saved")
        await user.press("y")
        await user.sees("Plan: fig1", "cifar-fs  missing", "is not on this machine")


async def test_a_draft_that_a_preset_displaced_can_be_had_back(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.fill("seed", "4")
    async with workbench(Experiment()) as user:
        await user.fill("seed", "5")
        await user.press("u", "u")
        assert user.experiment.values("seed") == [4]


@pytest.mark.parametrize("typed", ["0.2,0.4", ".2,0.4"])
async def test_a_share_can_be_typed_straight_onto_its_slider(workbench, quickstart, typed):
    async with workbench(quickstart) as user:
        await user.go_to("method.gamma")
        await user.press("full_stop" if typed[0] == "." else "0", *typed[1:], "enter")
        await user.sees("0.2, 0.4 (sweep)")


async def test_a_preset_typed_in_full_is_the_one_opened_and_its_fallback_shows(workbench):
    async with workbench() as user:
        await user.press("o", *"table1", "enter")
        await user.sees("Plan: table1 ·", "table1-mini needs none")


async def test_a_preset_saved_under_a_bare_name_can_be_browsed_to(workbench, quickstart, tmp_path):
    async with workbench(quickstart) as user:
        await user.press("ctrl+s")
        await user.sees("Save as a preset")
        user.app.focused.value = str(tmp_path / "mine")
        await user.press("enter")
        await user.waits_until((tmp_path / "mine.toml").exists)


def test_undoing_an_opened_preset_forgets_its_file(quickstart, tmp_path):
    Draft(quickstart.set("seed", 7)).save_as(tmp_path / "other.toml")
    draft = Draft(quickstart)
    draft.open(str(tmp_path / "other.toml"))
    draft.undo()
    assert (draft.experiment, draft.file) == (quickstart, None)


async def test_a_path_that_is_not_utf8_is_refused_at_its_field(workbench, quickstart):
    async with workbench(quickstart.set("data.primary", "/data/caf\udce9")) as user:
        await user.press("c", "ctrl+r")
        await user.sees("UTF-8", "Mend the marked field", "The picture needs")


async def test_an_absurd_count_leaves_the_app_up(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.fill("noise.count", "9" * 30)
        await user.sees("✗")
        await user.press("ctrl+r")
        await user.sees("Plan: quickstart", "✗")


async def test_a_launch_during_another_is_not_dropped_in_silence(workbench, quickstart):
    async with workbench(quickstart) as user:
        user.app.model.launching.text = "Checking the data"
        await user.press("ctrl+r")
        await user.waits_until(lambda: any("Not launched" in told for told in user.told))
