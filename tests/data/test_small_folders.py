"""A folder of a few classes, with no splits."""

from pathlib import Path

import pytest
from builders import dialtui, spec_and_inputs, write_class

from dialtui.errors import InputError


@pytest.fixture
def birds(tmp_path):
    for name in ("robin", "wren", "owl", "jay", "Sea gull", "sea gull "):
        write_class(tmp_path / "birds" / name)
    return str(tmp_path / "birds")


def test_too_few_classes_are_refused_once_with_both_remedies(birds):
    with pytest.raises(InputError, match=r"of 6, .* episode.ways and eval.ways.*dialtui predict"):
        spec_and_inputs({"data.primary": birds})


def test_no_class_is_held_out_where_another_dataset_is_tested_on(birds):
    _, inputs = spec_and_inputs({"data.primary": birds, "data.test": "glyphs"})
    assert len(inputs.train.classes) == 6


@pytest.mark.parametrize("elsewhere", [False, True])
def test_no_class_that_is_tested_on_is_trained_on(birds, elsewhere, tmp_path):
    for name in ("crow", "kite", "lark"):
        write_class(Path(birds, name))
    for folder in Path(birds).iterdir():
        write_class(tmp_path / "field" / folder.name, side=20)
    dialtui("data", "add", "birds", tmp_path / "field" if elsewhere else birds, check=True)
    pair = {"data.primary": birds, "data.test": "birds", "episode.ways": 2, "eval.ways": 2}
    _, inputs = spec_and_inputs(pair)
    assert set(inputs.train.classes).isdisjoint(inputs.test.classes + inputs.val.classes)


def test_a_check_tells_of_the_division_and_of_a_class_that_is_spelt_twice(birds):
    shown = dialtui("data", "check", birds).stdout
    assert "divided by a recorded split" in shown and "'Sea gull' and 'sea gull '" in shown
