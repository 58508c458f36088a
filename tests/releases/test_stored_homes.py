"""What each release stored must open whole in every later one. write_home.py stores another."""

import json
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import tomli
from builders import COMMAND, dialtui, picture
from terminal import on_terminal

from dialtui import api
from dialtui.spec.preset_files import load_preset
from dialtui.spec.settings import flatten


@pytest.fixture(params=sorted(Path(__file__).parent.glob("[0-9]*")), ids=lambda path: path.name)
def release(request, dialtui_home):
    shutil.copytree(request.param / "home", dialtui_home)
    return request.param


def stored(release, name):
    """By run, as that release wrote it."""
    return {p.parent.name: json.loads(p.read_text()) for p in release.glob(f"home/runs/*/{name}")}


def answer(*arguments):
    return json.loads(dialtui(*arguments, check=True).stdout)


def test_this_release_has_stored_one():
    assert Path(__file__).with_name(version("dialtui")).is_dir(), "run write_home.py"


def test_its_runs_are_listed_with_their_settings_and_results(release):
    runs = {run["id"]: run for run in answer("runs", "--json")["runs"]}
    specs, results = stored(release, "spec.json"), stored(release, "result.json")
    assert runs.keys() == specs.keys()
    assert {(run["spec"]["mode"], run["status"]) for run in runs.values()} == {
        (mode, status) for mode in ("fewshot", "regression") for status in ("done", "stopped")
    }
    for id, run in runs.items():
        assert flatten(specs[id]["spec"]).items() <= flatten(run["spec"]).items()
        assert results.get(id, {}).items() <= run["metrics"].items()


def test_its_experiments_are_reported_and_watched(release):
    reported = {}
    for path in release.glob("home/experiments/*.json"):
        for record in answer("report", path.stem, "--format=json")["results"]:
            reported.setdefault(record["runs"][0], record["mean"])
    for id, result in stored(release, "result.json").items():
        first = result["tests"][0]["nll"] if "tests" in result else result["accuracy_1shot"]
        assert reported[id] == first
    assert on_terminal([*COMMAND, "attach", id], sight="T total")[0] == 0


def test_its_models_predict(release):
    for id in stored(release, "result.json"):
        (run,) = api.load(id).runs
        if run.spec["mode"] == "regression":
            x = np.linspace(-1, 1, 64)
            mean, std = run.model()(np.column_stack([x, np.sin(x)]), x).T
            assert np.isfinite(mean).all() and (std > 0).all()
        else:
            images = np.array([picture(name) for name in ("robin", "wren", "owl")])
            assert run.model()(images[:, None], images[::-1]).argmax(1).tolist() == [2, 1, 0]


def test_its_stopped_runs_go_on_from_their_checkpoints(release):
    assert "colours" in [
        dataset["name"] for dataset in answer("data", "list", "--json")["datasets"]
    ]
    dialtui("data", "add", "colours", release / "colours.zip", check=True)  # it has moved
    for id, status in stored(release, "status.json").items():
        if status["state"] == "stopped":
            before = api.load(id).runs[0].curves()["loss/total"][1]
            (run,) = answer("resume", id, "--json")["runs"]
            steps, losses = api.load(id).runs[0].curves()["loss/total"]
            assert (run["id"], run["status"]) == (id, "done")
            assert f'{{"resume":{status["step"]}}}' in Path(run["dir"], "events.jsonl").read_text()
            assert steps.tolist() == list(range(1, run["spec"]["train"]["steps"] + 1))
            assert (
                0 < len(before) < len(losses) and losses[: len(before)].tolist() == before.tolist()
            )


def test_its_preset_means_what_it_did(release):
    path = release / "saved.toml"
    preset = load_preset(str(path))
    assert preset.document() == tomli.loads(path.read_text())
    (launched,) = (
        experiment
        for experiment in (
            json.loads(p.read_text()) for p in release.glob("home/experiments/*.json")
        )
        if experiment["name"] == "saved"
    )
    assert [cell.labels for cell in preset.cells()] == [run["labels"] for run in launched["runs"]]
