"""A CSV of the user's, from the file to `predict`."""

import csv
import json

import numpy as np
import pytest
from builders import dialtui
from regression_builders import SMALL, regression_of, write_series

from dialtui.data.library import Library
from dialtui.data.regression.series import read_series, split_series
from dialtui.errors import InputError
from dialtui.models.curves import predict_curves
from dialtui.runs.folder import Run
from dialtui.spec.settings import resolve

CLEAN = "task,x,y\na,1,2.5\na,2,3\nb,1,-4\nb,3,0.125\nc,0,1\nc,5,1500\n"


def read(tmp_path, text):
    (tmp_path / "series.csv").write_text(text)
    return read_series(tmp_path / "series.csv")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy series\n\n" + CLEAN.upper().replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("-", "\N{MINUS SIGN}"),
        "y,note,x,Task\n1500,,5,c\n0.125,,3,b\n2.5,ok,1,a\n1,,0,c\n-4,,1,b\n3,,2,a\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_ones_series(text, tmp_path):
    assert read(tmp_path, text)[0].fingerprint == read(tmp_path, CLEAN)[0].fingerprint


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("2.5", "NaN"), "Line 2 .* NaN where a number belongs"),
        (CLEAN.replace("2.5", ""), "Line 2 .* has no y"),
        (CLEAN.replace("1500", '"1,500"'), "1,500 on line 7 .* decimals or thousands"),
        ("task;x;y\na;1;950\na;2;1.050\n", "1.050 on line 3 .* decimals or thousands"),
        (CLEAN.replace("y", "y,note").replace("-4", '-4,"5 inch'), "near line 4 .* never closed"),
        (CLEAN.replace("task", "name"), "column names task, x, y"),
        (CLEAN.replace("c,", "b,"), "has 2 tasks"),
        ("task,x,y\n", "no rows"),
    ],
)
def test_a_bad_file_names_its_cause(text, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read(tmp_path, text)


def test_a_task_of_one_point_is_skipped_by_name(tmp_path):
    series, notes = read(tmp_path, CLEAN + "lone,1,1\n")
    assert len(series.sizes) == 3 and notes == ["Skipped 1 task of one point: lone."]


def test_what_might_leak_is_pointed_out(tmp_path):
    series, (repeats, alike) = read(tmp_path, CLEAN + "a,2,3\nB,1,1\nB,2,2\nd e,1,1\nd\xa0e,2,2\n")
    assert "repeated in 1 row." in repeats and alike.endswith(": B, b.")
    assert series.sizes.tolist() == [2, 3, 2, 2, 2]


def test_validation_asks_tasks_from_all_over_a_large_file(tmp_path):
    rows = (f"{task:04},{x},{task + x}\n" for task in range(2000) for x in (0, 1))
    (tmp_path / "many.csv").write_text("task,x,y\n" + "".join(rows))
    mode = regression_of({"tasks.file": str(tmp_path / "many.csv"), "eval.episodes": 60})
    assert abs(mode._alike._batches[0.0]["y"][:, 0].mean()) < 0.4  # the first 60 would give -1.4


def test_the_seed_splits_whole_tasks_and_only_training_sets_the_scale(tmp_path):
    path = write_series(tmp_path / "series.csv")
    series = read_series(path)[0]
    first, second = (split_series(series, seed) for seed in (0, 1))
    assert [len(first[name].sizes) for name in ("train", "val", "test")] == [28, 6, 6]
    joined = np.concatenate([split.points for split in first.values()])
    assert sorted(map(tuple, joined)) == sorted(map(tuple, series.points))
    assert first["test"].fingerprint != second["test"].fingerprint
    inputs = Library().regression_inputs(resolve(SMALL | {"tasks.file": str(path)}))
    assert inputs.scale[0] == pytest.approx(first["train"].points.mean(0))


def test_a_file_trains_a_model_that_predicts_in_its_units(tmp_path):
    series, support, query, out = (tmp_path / f"{name}.csv" for name in ("all", "s", "q", "out"))
    settings = SMALL | {"tasks.file": write_series(series, 300).name, "model.name": "cnp"}
    settings |= {"train.steps": 400, "train.lr": 0.01, "train.decay": "cosine", "tasks.batch": 16}
    settings |= {"model.optimiser": "muon", "tasks.context": 32, "tasks.targets": 16}
    done = dialtui(*(f"--set={k}={v}" for k, v in settings.items()), "--json", cwd=tmp_path)
    (run,) = json.loads(done.stdout)["runs"]
    assert {(test["set"], test["oracle_nll"]) for test in run["metrics"]["tests"]} == {
        ("in-task", None)
    }
    series.unlink()

    points = [(x, 540 + 2 * (x - 2005)) for x in range(1991, 2020)]
    support.write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    query.write_text("x\n2015\n1995\n")
    arguments = ["predict", run["id"][:6], "--support", support, "--query", query, "--csv"]
    assert dialtui(*arguments, out).returncode == 0
    header, *rows = csv.reader(out.read_text().splitlines())
    x, mean, std = np.array(rows, float).T
    assert header == ["x", "mean", "std"] and x.tolist() == [2015, 1995]
    assert mean == pytest.approx([560, 520], abs=8) and (std > 0.5).all() and (std < 12).all()
    refused = dialtui(*arguments, query)
    assert refused.returncode == 2 and query.read_text() == "x\n2015\n1995\n"

    support.write_text("task,x,y\nlow,2000,400\n" + "".join(f"high,{x},{y}\n" for x, y in points))
    query.write_text("task,x\nhigh,2015\nlow,2100\nhigh,1995\n")
    several = predict_curves(Run(run["id"]), support, query)
    assert [row[3] for row in several.rows] == ["high", "low", "high"]
    assert [row[1] for row in several.rows[::2]] == pytest.approx(mean, rel=1e-5)
    assert "outside the range of training" in several.notes[0]
    query.write_text("x\n2015\n")
    with pytest.raises(InputError, match=r"each row of .*q\.csv needs a task"):
        predict_curves(Run(run["id"]), support, query)
