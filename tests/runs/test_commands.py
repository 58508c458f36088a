"""rm, runs, resume, export and doctor."""

import csv
import io
import json
import math
import os
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
from builders import dialtui, experiment, wait_until, write_dataset
from faults import processes
from run_builders import launched
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from dialtui.data.library import Library
from dialtui.headless import follow
from dialtui.headless.doctor.logout import kills, logout
from dialtui.locks import try_lock
from dialtui.runs import control, history
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Run, Status, stored_runs
from dialtui.runs.placement import Placement
from dialtui.runs.planning import make_plan
from dialtui.runs.tickets import waiting_in
from dialtui.stored import NewerFormatError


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
    for name in ("labels.json", "cat.png"):
        (with_data.path / name).write_text("mine")
    before = contents(data), contents(inside)

    removed = dialtui("rm", plan.id[:8])
    assert (removed.returncode, stored_runs(), history.latest()) == (0, [], None)
    assert (contents(data), contents(inside)) == before
    assert os.listdir(with_data.path.parent) == [with_data.id]
    assert set(os.listdir(with_data.path)) == {"mine", "labels.json", "cat.png"}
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
    kept = f"Kept {shared.id}, shared with 1 other experiment ({single.id})"
    assert kept in dialtui("rm", sweep.id).stderr
    assert ([run.id for run in stored_runs()], history.latest().id) == ([shared.id], single.id)
    dialtui("rm", shared.id)
    assert (stored_runs(), history.latest()) == ([], None)


def test_rm_leaves_nothing_of_a_real_run():
    (run,) = launched({})
    wait_until(lambda: not processes())
    assert "auxiliary_task.png" in os.listdir(run["dir"])
    dialtui("rm", run["id"])
    assert not os.path.exists(run["dir"])


def test_an_experiment_with_a_run_of_a_newer_format_is_not_opened():
    plan = stored(experiment().sweep("seed", [0, 1]))
    plan.runs[1].spec_path.write_text('{"format": 99}')
    with pytest.raises(NewerFormatError):
        history.find(plan.id)


def test_a_damaged_result_hides_no_other_run():
    damaged, sound = stored(experiment().sweep("seed", [0, 1])).runs
    damaged.result_path.write_text('{"steps"')
    listed = dialtui("runs", "--json")
    assert [run["id"] for run in json.loads(listed.stdout)["runs"]] == [sound.id]
    assert f"`dialtui rm {damaged.id}`" in listed.stderr


def test_runs_that_are_resumed_together_queue_as_a_sweep(monkeypatch):
    monkeypatch.setattr(control, "ensure_dispatcher", lambda _: None)
    plan, placement = stored(experiment().sweep("seed", [0, 1, 2])), Placement(("cpu",))
    control.resume(plan.runs, placement)
    assert [(t.alone, t.width) for t in waiting_in(placement.queue)] == [(False, 3)] * 3
    assert history.latest().id == plan.id


def test_watching_goes_on_for_a_run_that_was_resumed_from_elsewhere(monkeypatch):
    plan = stored(experiment().sweep("seed", [0, 1]))
    first, second = (run.id for run in plan.runs)
    moments = [
        {first: "stopped", second: "running"},
        {first: "running", second: "done"},
        {first: "done", second: "done"},
    ]
    monkeypatch.setattr(Run, "status", lambda run: Status(moments[0][run.id]))
    monkeypatch.setattr(
        follow, "time", SimpleNamespace(monotonic=int, sleep=lambda _: moments.pop(0))
    )
    follow.follow(plan)
    assert len(moments) == 1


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


def test_doctor_serves_a_user_who_has_only_a_number(monkeypatch):
    monkeypatch.setattr("getpass.getuser", Mock(side_effect=KeyError))
    monkeypatch.setattr("dialtui.cgroups.membership", lambda: "0::/")
    assert [finding.verdict for finding in logout()] == ["ok"]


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
