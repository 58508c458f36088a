"""Reviewing an audit, and the corrected manifest that comes of it."""

import os
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from builders import picture, spec_and_inputs, write_class, write_dataset

from dialtui.data.pack import no_progress
from dialtui.errors import InputError
from dialtui.models.audit import Audit
from dialtui.models.collection import open_collection
from dialtui.models.extractor import Extractor
from dialtui.models.review import LEFT_OUT, Review

ODD = ["=1+1", "-", "'=x", " pad ", 'a,"b";c', "a\\b", "two\nlines", "[b]鳥", "50%20", "~", "label"]
ODD += [os.fsdecode(b"caf\xe9")] * (sys.platform == "linux")


def opened(path):
    return open_collection(str(path), Extractor("none", Path(), 16), no_progress)


def review_of(path):
    """The images are suspect in their order, each of being the last class."""
    data = opened(path)
    suggested = np.full_like(data.labels, len(data.classes) - 1)
    return Review(Audit(data, "none", 2.0 - np.arange(len(suggested)), suggested))


def labels_of(data):
    return {path: data.label_of(row) for row, path in enumerate(data.paths)}


def test_odd_names_survive_the_manifest(tmp_path):
    for number, name in enumerate(ODD):
        (tmp_path / "data" / name).mkdir(parents=True)
        for file in (f"{name}.png", "plain.png"):
            picture("any", number).save(tmp_path / "data" / name / file, "PNG")
    review, manifest = review_of(tmp_path / "data"), tmp_path / "corrected.csv"
    data = review.audit.collection
    review.decide(0, "two\nlines")
    Review(review.audit).export(manifest)
    assert labels_of(opened(manifest)) == labels_of(data) | {data.paths[0]: "two\nlines"}
    assert ",=" not in manifest.read_text()
    with pytest.raises(InputError, match="is an input"):
        review_of(manifest).export(manifest)


def test_training_accepts_a_label_from_another_split(tmp_path):
    review = review_of(write_dataset(tmp_path / "data", images=10))
    review.decide(0, "train0")  # which was a test image
    review.decide(1, LEFT_OUT)
    review.export(tmp_path / "corrected.csv")
    _, inputs = spec_and_inputs({"data.primary": str(tmp_path / "corrected.csv")})
    assert (len(inputs.train.images), len(inputs.test.images)) == (61, 48)


async def test_decisions_survive_quitting_and_are_exported(workbench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("[b]crow", "robin", "wren"):
        write_class(tmp_path / "data" / name, 5)

    async with workbench(review=review_of(tmp_path / "data")) as user:
        await user.sees("the suspect", "[b]crow → wren", "as labelled", "as suggested")
        await user.press("a", "r", "l")
        await user.press(*"rob", "enter")
        await user.press("x", "a")
        await user.sees("3 relabelled · 1 kept · 1 left out")
    async with workbench(review=review_of(tmp_path / "data")) as user:
        await user.sees("3 relabelled", "▸ 6")
        await user.press("u", "s")
        await user.press("enter")
        await user.sees("2 relabelled", "▸ 5")
        await user.waits_until(lambda: user.told)
    labels = labels_of(opened(tmp_path / "corrected.csv"))
    crows = [labels.get(str(tmp_path / f"data/[b]crow/{n}.png")) for n in range(5)]
    assert crows == ["wren", "[b]crow", "robin", None, "[b]crow"] and len(labels) == 14


async def test_a_label_is_found_without_its_accents_or_typed_anew(workbench, tmp_path):
    for name in ("Goéland", "wren"):
        write_class(tmp_path / "data" / name, 2)
    review = review_of(tmp_path / "data")
    async with workbench(review=review) as user:
        for typed in ("goel", "tit"):
            await user.press("l")
            await user.press(*typed, "enter")
    assert list(review.decisions.values()) == ["Goéland", "tit"]
    assert review.outcome.startswith("Review: 1 kept, 1 relabelled. To export")
    review.export(tmp_path / "corrected.csv")
    assert review.outcome.endswith("corrected.csv.")


def test_a_new_label_lies_in_one_split(tmp_path):
    review = review_of(write_dataset(tmp_path / "data"))
    for split in ("train", "test"):
        review.decide(review.audit.collection.splits.index(split), "tit")
    review.export(tmp_path / "corrected.csv")
    data = opened(tmp_path / "corrected.csv")
    assert len({split for row, split in enumerate(data.splits) if data.label_of(row) == "tit"}) == 1


def test_decisions_follow_a_folder_there_and_back(tmp_path):
    first, second = write_dataset(tmp_path / "first"), tmp_path / "second"
    review = review_of(first)
    for row, label in enumerate(["tit", LEFT_OUT, "wren"]):
        review.decide(row, label)
    review = review_of(first.rename(second))
    assert review.decisions == {0: "tit", 1: LEFT_OUT, 2: "wren"}
    assert review.undo() == 2
    review.decide(0, "crow")
    assert review_of(second.rename(first)).decisions == {0: "crow", 1: LEFT_OUT}


def decided(path):
    review = review_of(path)
    names = review.audit.collection.images.names()
    return {names[row]: label for row, label in review.decisions.items()}


@pytest.fixture
def birds(tmp_path):
    for name in ("crow", "wren"):
        write_class(tmp_path / "birds" / name, 2)
    return tmp_path / "birds"


def test_a_copy_an_archive_and_a_link_share_the_decisions(birds, tmp_path):
    review_of(birds).decide(0, "tit")
    copy = shutil.copytree(birds, tmp_path / "copy")
    archive = shutil.make_archive(tmp_path / "packed", "zip", birds)
    birds.symlink_to(birds.rename(tmp_path / "moved"))
    assert [decided(path) for path in (copy, archive, birds)] == [{"crow/0.png": "tit"}] * 3


def test_a_duplicate_has_a_decision_of_its_own(birds):
    shutil.copy(birds / "crow/0.png", birds / "crow/2.png")
    review = review_of(birds)
    review.decide(0, "wren")
    review.decide(2, LEFT_OUT)
    assert decided(birds) == {"crow/0.png": "wren", "crow/2.png": LEFT_OUT}
    (birds / "crow/2.png").unlink()
    assert decided(birds) == {"crow/0.png": "wren"}


def test_another_image_of_the_same_name_has_no_part_in_a_decision(birds, tmp_path):
    review_of(birds).decide(0, LEFT_OUT)
    earlier = shutil.copytree(birds, tmp_path / "earlier")
    (birds / "crow/1.png").rename(birds / "crow/0.png")
    assert (decided(birds), review_of(birds).undo()) == ({}, None)
    assert decided(earlier) == {"crow/0.png": LEFT_OUT}
