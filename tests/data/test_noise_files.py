"""Noise that the user's own tables describe."""

import re

import numpy as np
import pytest
from builders import spec_and_inputs, write_dataset

from dialtui.data.library import Library
from dialtui.data.noise.confusion import read_confusion
from dialtui.errors import InputError
from dialtui.spec.preset_files import load_preset

CLASSES = ["big_cat", "dog", "owl"]
MATRIX = [[0, 1.5, 2], [3, 0, 0], [4, 5, 0]]


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "table.csv"

    return write


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    return str(write_dataset(tmp_path_factory.mktemp("photos")))


def relabelled(photos, path, **band):
    settings = {"data.primary": photos, "noise": [{"kind": "file", "source": str(path), **band}]}
    inputs = spec_and_inputs(settings)[1]
    rows = np.flatnonzero(inputs.train.given != inputs.train.truth)
    return dict(zip(rows.tolist(), inputs.train.given[rows].tolist(), strict=True)), inputs.notes


@pytest.mark.parametrize(
    "text",
    [
        "true,big_cat,dog,owl\nbig_cat,9,1.5,2\ndog,3,9,0\nowl,4,5,9\n",
        "x,owl,fish,dog,big_cat\nfish,1,1,1,1\nowl,9,7,5,4\ndog,0,7,9,3\nbig_cat,2,7,1.5,9\n",
        "\ufeffMine;;;\r\n\r\n;Big Cat;DOG;Owl\r\nbig cat;9;1,5;2\r\n;;;\r\ndog;3;9;\r\nowl;4;5;9",
        "big_cat\tdog\towl\nbig_cat\t9\t1.5\t2\ndog\t3\t9\t0\nowl\t4\t5\t9\n",
        ",,big_cat,dog,owl,Sum\n,big_cat,9,1.5,2,12.5\n,dog,3,9,0,12\n,owl,4,5,9,18\n,Sum,1",
        "owl,dog,big_cat,true\n2,1.5,9,big_cat\n0,9,3,dog\n9,5,4,owl",
    ],
    ids=["clean", "other order and classes", "spreadsheet", "no corner", "margins", "names last"],
)
def test_a_matrix_is_matched_by_name_and_loses_its_diagonal(table, text):
    assert read_confusion(table(text), CLASSES).tolist() == MATRIX


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2,3\n4,5,6", "must name the training classes"),
        (",dog,owl,big_kat\nbig_cat,1,2,3", "a row for big_cat but no column"),
        (",dog,owl\n,1,2", "no row for a training class"),
        (",dog,owl\ndog,1,many", "has many"),
        (",dog,owl\ndog,1,-2", "has -2"),
        (";dog;owl\ndog;1;1.234", "may be thousands"),
        (",dog,owl\ndog,1,0,5", "more cells than the header"),
        (",dog,owl\ndog,1,2\ndog,1,2", "Line 3"),
        (",dog,owl,café\n".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_doubtful_matrix_is_refused(table, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read_confusion(table(text), CLASSES)


def test_confusion_draws_in_proportion_from_a_file_beside_the_preset(table, tmp_path):
    first, second, third = Library().dataset("glyphs", None).classes("train")[:3]
    table(f",{first.name},{second.name},{third.name}\n{first.name},100,3,1\n")
    band = 'kind = "confusion"\nsource = "table.csv"\nratio = 1\nclasses = '
    (tmp_path / "one.toml").write_text(f"[[noise]]\n{band}1\n[sweep]\nseed = {list(range(20))}")
    library, cells = Library(), load_preset(str(tmp_path / "one.toml")).cells()
    given = np.concatenate([library.inputs(cell.spec).train.given[:60] for cell in cells])
    assert np.bincount(given) / len(given) == pytest.approx([0, 0.75, 0.25], abs=0.04)

    (tmp_path / "two.toml").write_text(f"[[noise]]\n{band}2")
    with pytest.raises(InputError, match=f"never confuses {second.name}"):
        library.inputs(load_preset(str(tmp_path / "two.toml")).cells()[0].spec)


@pytest.mark.parametrize(
    "text",
    [
        "path,label\ntrain/train0/1.png,train2\ntrain/train1/0.png,train1\ntrain/train1/2.png,train0",
        "Labels\n\nLabel;File name\nTRAIN2;train0\\1.png\n;\ntrain0; ./train1/2.png",
        "path,label\n/home/me/photos/train/train0/1.png,train2\ntrain1/2.png,train0",
        "index,noisy_label\n1,train2\n10,train0",
    ],
    ids=["clean", "spreadsheet", "absolute", "index"],
)
def test_a_file_gives_labels_by_name_or_index(photos, table, text):
    assert relabelled(photos, table(text)) == ({1: 2, 10: 0}, [])
    assert relabelled(photos, table(text), classes="2")[0] == {10: 0}


def test_a_file_never_touches_held_out_classes(photos, table):
    path = table("path,label\nval0/1.png,train2\ntrain0/1.png,test0\ntrain0/2.png,train1")
    changes, (note,) = relabelled(photos, path)
    assert changes == {2: 1}
    assert "2 lines" in note


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1.png,train2", "16 images match"),
        ("train0/99.png,train2", "which is no image"),
        ("train0/1.png,trian2", "did you mean train2?"),
        ("48,train2", "which is no image"),
        ("train0/1,train2\ntrain0/1.png,train3", "another label than line 2"),
        ("1,", "has no label"),
        ("", "labels no training image"),
    ],
)
def test_a_doubtful_labels_file_is_refused(photos, table, rows, message):
    with pytest.raises(InputError, match=re.escape(message)):
        relabelled(photos, table(f"path,label\n{rows}"))


def test_an_index_past_the_training_images_is_refused(photos, table):
    with pytest.raises(InputError, match="count from 0 to 47"):
        relabelled(photos, table("index,label\n48,train2"))


def test_counts_are_not_taken_for_the_names_of_numbered_classes(table):
    text = ",1,2,9\n1,0,5,2\n2,7,0,1\n9,3,3,1"
    assert read_confusion(table(text), ["1", "2"]).tolist() == [[0, 5], [7, 0]]
