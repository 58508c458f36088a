import re
from pathlib import Path

import pytest

from dialtui.errors import InputError
from dialtui.spec.assignments import apply_assignments, parse_value, parse_values
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset, save_preset, shipped_presets
from dialtui.spec.reference import reference_page

COLUMNS = """
[method]
gamma = 0.4
[sweep]
"method.name" = ["plain", "dial"]
seed = [0, 1]
[[sweep.benchmark]]
name = "small"
train.steps = 10
noise = [{classes = "1-5", count = 2}]
[[sweep.benchmark]]
name = "large"
train.steps = 99
"""


def specs(sets=(), sweeps=(), start=None):
    return [cell.spec for cell in apply_assignments(start or Experiment(), sets, sweeps).cells()]


@pytest.fixture
def preset(tmp_path):
    def write(text):
        (tmp_path / "mine.toml").write_text(text)
        return load_preset(str(tmp_path / "mine.toml"))

    return write


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("method.gama=0.1", "There is no setting method.gama; did you mean method.gamma?"),
        ("steps=5", "did you mean train.steps?"),
        ("method=dial", "did you mean method.name?"),
        ("noise.ration=0.1", "did you mean noise.ratio?"),
        ("noise=[{rato=0.1}]", "did you mean noise.ratio?"),
        (
            "method.gamma=1.5",
            "method.gamma cannot be 1.5; choose a value that is at least 0 and below 1.",
        ),
        ("method.gamma=nan", "give a finite number"),
        ("method.gamma=0,3", "give a number such as 0.5"),
        ("method.gamma=[0.1,0.3]", "sweep the key"),
        ("method.name=dail", "did you mean dial"),
        ("train.steps=true", "not a true-or-false setting"),
        ("train.steps=2.5", "give a whole number"),
        ("eval.shots=[0]", "eval.shots cannot be 0"),
        ("noise=0.1", "set noise.ratio"),
        (
            "noise.ratio=10",
            "noise.1.ratio cannot be 10; choose a value that is at least 0 and at most 1.",
        ),
        ("noise.0.ratio=0.1", "bands count from 1"),
        ("noise.classes=cats", 'write "all"'),
        ("noise=[{ratio=0.1,count=3}]", "either a ratio or a count"),
        ("episode={tasks=1000,ways=100}", "the limit is 20,000"),
        ("noise=[{kind='file'}]", "file noise needs noise.source, a CSV file"),
        (f"noise.count={10**30}", "at most 100,000,000"),
        ("seed", "not KEY=VALUE"),
    ],
)
def test_a_bad_setting_is_named_with_its_remedy(assignment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        specs([assignment])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.5", 0.5),
        ("[1, 5]", [1, 5]),
        ("dial", "dial"),
        ("1-20", "1-20"),
        ("2024-01-01", "2024-01-01"),
    ],
)
def test_a_value_is_toml_or_bare_text(text, value):
    assert parse_value(text) == value


def test_a_list_may_mix_bare_text_and_toml():
    assert parse_values("plain, dial") == ["plain", "dial"]
    assert parse_values("[1,5],[10]") == [[1, 5], [10]]


def test_values_as_people_type_them():
    (spec,) = specs(["method.name=DIAL", "train.steps=2e3", "eval.shots=5", 'method.gamma="0.3"'])
    assert (spec.method.name, spec.train.steps, spec.eval.shots) == ("dial", 2000, [5])
    assert spec.method.gamma == 0.3


def test_a_learners_defaults_yield_to_the_users():
    (spec,) = specs(["method.learner=fomaml", "episode.tasks=7"])
    assert (spec.method.filters, spec.episode.tasks) == (32, 7)


def test_a_sweep_is_a_product_with_seeds_slowest(preset):
    cells = preset(COLUMNS).cells()
    assert [cell.spec.seed for cell in cells] == [0] * 4 + [1] * 4
    assert cells[1].labels == {"seed": 0, "benchmark": "small", "method.name": "dial"}
    assert [cell.spec.train.steps for cell in cells[:4]] == [10, 10, 99, 99]


def test_set_fixes_an_axis_picks_a_group_and_overrides_groups(preset):
    chosen = specs(["seed=3", "benchmark=small", "train.steps=7"], start=preset(COLUMNS))
    assert [(s.seed, s.train.steps, s.noise[0].count) for s in chosen] == [(3, 7, 2)] * 2
    noisy = specs(["seed=0", "method.name=dial", "noise.ratio=0.3"], start=preset(COLUMNS))
    assert [(s.noise[0].classes, s.noise[0].ratio) for s in noisy] == [("1-5", 0.3), ("all", 0.3)]
    with pytest.raises(InputError, match="did you mean large"):
        specs(["benchmark=larg"], start=preset(COLUMNS))


def test_set_wins_over_every_kind_of_axis(preset):
    assert len(specs(["method.name=plain"], ["method.name=plain,dial"])) == 1
    schedules = preset("[sweep]\nnoise = [[{ratio = 0.1}], [{ratio = 0.4}]]")
    ratios = preset('[sweep]\n"noise.ratio" = [0.1, 0.4]')
    for start in (schedules, ratios):
        for key in ("noise.count", "noise.1.count"):
            assert [spec.noise[0].count for spec in specs([f"{key}=3"], start=start)] == [3]


def test_sweep_replaces_or_extends_an_axis(preset):
    start = preset(COLUMNS)
    assert {s.seed for s in specs(sweeps=["seed=5,6"], start=start)} == {5, 6}
    assert {s.seed for s in specs(sweeps=["seed+=5"], start=start)} == {0, 1, 5}
    assert [s.method.alpha1 for s in specs(sweeps=["method.alpha1+=0.9"])] == [0.5, 0.9]
    assert [s.noise[0].ratio for s in specs(sweeps=["noise.ratio=0.1,0.4"])] == [0.1, 0.4]


def test_a_sweep_past_the_limit_is_refused_before_it_is_expanded():
    values = ",".join(map(str, range(1, 1000)))
    with pytest.raises(InputError, match="997,002,999 runs and the limit is 10,000"):
        specs(sweeps=[f"{key}={values}" for key in ("seed", "train.steps", "eval.episodes")])


def test_a_path_is_relative_to_its_file_and_a_name_wins(preset, tmp_path):
    for folder in ("photos", "val"):
        (tmp_path / folder).mkdir()
    text = '[data]\nprimary = "photos"\nauxiliary = ["val", "./val", "photos:test", "Glyphs:val"]'
    data = preset(text).cells()[0].spec.data
    assert data.primary == f"{tmp_path}/photos"
    assert data.auxiliary == ["val", f"{tmp_path}/val", f"{tmp_path}/photos:test", "glyphs:val"]


def test_a_saved_preset_gives_the_same_runs(preset, tmp_path):
    save_preset(preset(COLUMNS), tmp_path / "saved.toml")
    assert load_preset(str(tmp_path / "saved.toml")).cells() == preset(COLUMNS).cells()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed = \n", "line 1"),
        ("[sweep]\nseed = 3", "needs a list"),
        ("[sweep]\nsed = [3]", "did you mean seed?"),
        ("#" * 1_000_001, "over the limit"),
    ],
    ids=["syntax", "scalar axis", "misspelt axis", "size"],
)
def test_a_bad_file_is_refused(preset, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        preset(text)


@pytest.mark.parametrize("name", shipped_presets())
def test_shipped_presets_are_valid_and_described(name):
    experiment = load_preset(name)
    assert experiment.description
    assert experiment.cells()


def test_the_reference_page_is_current():
    page = Path(__file__).parents[1] / "docs" / "settings.md"
    assert page.read_text() == reference_page(), "run `make docs`"
