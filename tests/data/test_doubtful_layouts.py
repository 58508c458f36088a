"""Folders that could be mistaken for something else."""

import zipfile

import pytest
from builders import experiment, spec_and_inputs, write_class, write_dataset

from dialtui.catalogue.class_lists import standard_split
from dialtui.data.add import add
from dialtui.data.library import Library
from dialtui.errors import InputError


def class_names(path):
    return {entry.name for entry in Library().dataset(str(path), None).labelled}


def test_one_class_under_two_spellings_is_told(tmp_path):
    folder = write_dataset(tmp_path / "photos")
    write_class(folder / "test" / "TRAIN0")
    (note,) = spec_and_inputs({"data.primary": str(folder)})[1].notes
    assert "1 test class (TRAIN0)" in note


def test_a_class_split_keeps_spellings_together_and_is_told(tmp_path):
    for number in range(15):
        for name in (f"bird {number}", f"Bird_{number}"):
            write_class(tmp_path / "photos" / name)
    inputs = spec_and_inputs({"data.primary": str(tmp_path / "photos")})[1]
    assert inputs.notes[-1].endswith("recorded split: 18 train, 6 val, 6 test.")
    assert len({name.lower().replace("_", " ") for name in inputs.test.classes}) == 3


def test_classes_are_found_below_data_train_and_beside_meta(tmp_path):
    for name in ("cat", "dog"):
        write_class(tmp_path / "project" / "data" / "train" / name)
        write_class(tmp_path / "food" / "images" / name)
    (tmp_path / "food" / "meta").mkdir()
    (tmp_path / "food" / "meta" / "classes.txt").write_text("cat\ndog")
    assert class_names(tmp_path / "project") == class_names(tmp_path / "food") == {"cat", "dog"}


def test_a_zip_that_does_not_flag_its_utf8_names(tmp_path):
    write_class(tmp_path / "one")
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        for name in ("xyz", "dog"):
            archive.write(tmp_path / "one" / "0.png", f"{name}/0.png")
    content = (tmp_path / "photos.zip").read_bytes()
    (tmp_path / "photos.zip").write_bytes(content.replace(b"xyz/", "猫/".encode()))
    assert class_names(tmp_path / "photos.zip") == {"猫", "dog"}


def test_a_benchmark_with_every_class_but_few_images_is_not_whole(tmp_path):
    for name in standard_split("cifar-fs"):
        write_class(tmp_path / "cifar" / name, images=1)
    assert "100 images instead of 60,000" in add("cifar-fs", tmp_path / "cifar", False).gap


def test_training_images_are_no_outliers():
    with pytest.raises(InputError, match="0 that are not training images"):
        spec_and_inputs({"noise": [{"kind": "outlier", "count": 1, "source": "train"}]})


def test_runs_that_share_their_noise_are_told_the_same_of_its_source(tmp_path):
    other = write_dataset(tmp_path / "other")
    (other / "train" / "train0" / "0.png").write_bytes(b"damaged")
    band = {"kind": "outlier", "count": 1, "source": str(other)}
    library, spec = Library(), experiment({"noise": [band]}).cells()[0].spec
    first, second = (library.inputs(spec).notes for _ in range(2))
    assert "0.png" in first[0]
    assert second == first
