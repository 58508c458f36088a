"""rm, export and doctor."""

import csv
import io
import json
import math
import os
from dataclasses import replace

import pytest
from builders import dialtui, experiment, write_dataset
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dialtui.data.library import Library
from dialtui.headless.doctor.logout import kills
from dialtui.locks import try_lock
from dialtui.runs import history
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Run, Status, stored_runs
from dialtui.runs.planning import make_plan


def stored(made):
    plan = make_plan(made, Library())
    history.record(plan)
    for entry in plan.entries:
        entry.run.write_request(entry.request)
    return plan


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_rm_deletes_what_dialtui_wrote_and_never_a_dataset(tmp_path):
    data = write_dataset(tmp_path / "data")
    plan = stored(experiment({"data.primary": str(data)}).sweep("seed", [0, 1, 2]))
    with_link, moved, with_data = plan.runs
    (with_link.path / "data").symlink_to(data)
    moved.path.rename(data / "moved")
    moved.path.symlink_to(data / "moved")
    inside = write_dataset(with_data.path / "mine", classes=(1, 1, 1), images=1)
    before = contents(data), contents(inside)

    removed = dialtui("rm", plan.id[:8])
    assert (removed.returncode, stored_runs(), history.latest()) == (0, [], None)
    assert (contents(data), contents(inside)) == before
    assert [os.listdir(with_data.path.parent), os.listdir(with_data.path)] == [
        [with_data.id],
        ["mine"],
    ]
    assert f"Kept {with_data.path}" in removed.stderr


def test_rm_takes_no_path_for_an_id(tmp_path):
    plan = stored(experiment())
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "labels.json").write_text("[]")
    plan = replace(plan, entries=[replace(plan.entries[0], run=Run("../../mine"))])
    history.record(plan)
    for id in (plan.id, "../../mine", str(tmp_path / "mine"), ""):
        assert dialtui("rm", id).returncode == 2
    assert os.listdir(tmp_path / "mine") == ["labels.json"]


def test_rm_spares_live_runs_and_those_of_other_experiments():
    sweep, single = stored(experiment().sweep("seed", [0, 1])), stored(experiment())
    shared, own = sweep.runs
    own.write_status(Status("running"))
    with try_lock(own.lease_path):
        assert "stop it first" in dialtui("rm", sweep.id).stderr
    assert f"Kept {shared.id}" in dialtui("rm", sweep.id).stderr
    assert ([run.id for run in stored_runs()], history.latest().id) == ([shared.id], single.id)
    dialtui("rm", shared.id)
    assert (stored_runs(), history.latest()) == ([], None)


@pytest.fixture
def resumed():
    plan = stored(experiment().sweep("method.gamma", [0.1, 0.3]))
    path = plan.runs[0].events_path
    EventWriter(path, 0).write([1, 2, 3], {"loss/total": [2.5, 1.5, 9]})
    again = EventWriter(path, 2)
    again.write([3, 4], {"loss/total": [0.5, math.inf]})
    again.write([4], {"val/accuracy_1shot": [61.25]})
    return plan


def test_csv_has_each_value_once(resumed, tmp_path):
    printed = dialtui("export", resumed.id).stdout
    rows = list(csv.DictReader(io.StringIO(printed)))
    assert {(row["run"], row["title"]) for row in rows} == {(resumed.runs[0].id, "DIAL, γ=0.1")}
    assert [(row["series"], row["step"], row["value"]) for row in rows] == [
        *(("loss/total", str(n), value) for n, value in enumerate(["2.5", "1.5", "0.5", ""], 1)),
        ("val/accuracy_1shot", "4", "61.25"),
    ]
    dialtui("export", resumed.id, "--csv", tmp_path / "new" / "curves.csv")
    assert (tmp_path / "new" / "curves.csv").read_text() == printed
    assert "nothing to export" in dialtui("export", resumed.runs[1].id).stderr


def test_tensorboard_reads_an_export_that_was_made_twice(resumed, tmp_path):
    for _ in range(2):
        assert dialtui("export", resumed.id, "--tensorboard", tmp_path / "board").returncode == 0
    (folder,) = (tmp_path / "board").iterdir()
    assert folder.name == f"DIAL-γ=0.1-{resumed.runs[0].id}"
    board = EventAccumulator(str(folder)).Reload()
    *finite, last = board.Scalars("loss/total")
    assert [(event.step, event.value) for event in finite] == [(1, 2.5), (2, 1.5), (3, 0.5)]
    assert math.isnan(last.value)
    assert [(e.step, e.value) for e in board.Scalars("val/accuracy_1shot")] == [(4, 61.25)]


def test_doctor_trains_stores_no_run_and_names_a_home_that_it_cannot_use(dialtui_home):
    dialtui_home.write_text("a file")
    ended = dialtui("doctor", "--json")
    checks = {check["topic"]: check for check in json.loads(ended.stdout)["checks"]}
    assert {"Versions", "CPU", "GPU", "Cache", "Terminal", "Logout"} < set(checks)
    assert [topic for topic in checks if checks[topic]["verdict"] == "failed"] == ["Home"]
    assert "point DIALTUI_HOME at another folder" in checks["Home"]["detail"]
    assert checks["Training"]["detail"].startswith("10 steps on")
    assert ended.returncode == 1


@pytest.mark.parametrize(
    ("answer", "victims"),
    [
        ("b false\nas 0\nas 0", []),
        ("b true\nas 0\nas 0", ["ann", "bo"]),
        ('b true\nas 0\nas 1 "bo"', ["ann", "root"]),
        ('b false\nas 2 "ann" "bo"\nas 1 "bo"', ["ann"]),
    ],
)
def test_loginds_setting_is_read_as_its_manual_says(answer, victims):
    assert [user for user in ("ann", "bo", "root") if kills(answer, user)] == victims
