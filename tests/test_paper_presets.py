import json
import os
import pty
import subprocess

import numpy as np
import pytest
from builders import COMMAND, dialtui, set_arguments, write_class, write_dataset

from dialtui.catalogue.class_lists import standard_split
from dialtui.data.library import Library
from dialtui.data.noise.quota import quota
from dialtui.errors import InputError
from dialtui.report.results import make_report
from dialtui.runs.estimate import Pace, seconds_left
from dialtui.runs.placement import Placement
from dialtui.runs.planning import make_plan
from dialtui.spec.assignments import apply_assignments
from dialtui.spec.preset_files import load_preset, shipped_presets

RUNS = {"table1": 200, "table2": 50, "fig1": 200, "fig2": 30, "fig3": 50, "fig4": 45, "fig5": 35}
RUNS |= {"fig6": 20, "fig7": 90, "controls": 40, "table1-mini": 8}
WRONG_LABELS = {"cub": 700, "mini-imagenet": 5500, "tiered-imagenet": 90_000, "cifar-fs": 3840}


def test_the_presets_have_the_papers_runs():
    assert {name: len(load_preset(name).cells()) for name in RUNS} == RUNS


@pytest.mark.parametrize("name", sorted(RUNS.keys() - {"fig1", "table1-mini"}))
def test_each_preset_has_the_papers_noise(name):
    for cell in load_preset(name).set("seed", 0).cells():
        primary = cell.spec.data.primary
        classes = [c for c, split in standard_split(primary).items() if split == "train"]
        wrong = quota(cell.spec.noise, classes, np.full(len(classes), 600)).counts.sum()
        assert wrong == (0 if "clean labels" in cell.labels.values() else WRONG_LABELS[primary])


@pytest.mark.parametrize("name", shipped_presets())
def test_a_preset_keeps_its_own_protocol_and_only_tables_have_published_figures(name):
    results = make_report(make_plan(load_preset(name), Library())).results
    assert not any(result.changes for result in results)
    assert {bool(result.published) for result in results} == {
        name in ("table1", "table2", "omniglot", "np-poster")
    }


def test_table1s_first_forty_runs_are_a_whole_table():
    first = load_preset("table1").cells()[:40]
    assert len({(cell.labels["benchmark"], cell.spec.method.name) for cell in first}) == 40


def test_presets_lists_runs_and_needs():
    line = next(x for x in dialtui("presets").stdout.splitlines() if x.startswith("fig2"))
    assert line.split()[:4] == ["fig2", "30", "mini-imagenet*,", "cub*"]


def test_a_dry_run_of_table1_gives_downloads_time_and_a_shortcut():
    listed = dialtui("--preset", "table1", "--dry-run", "--json", "--device", "cpu")
    runs = json.loads(listed.stdout)["runs"]
    assert (listed.returncode, len(runs)) == (3, 200)
    assert {(run["id"], run["status"]) for run in runs} == {(None, "missing-data")}
    for words in (
        "12.9 GB",
        "`dialtui data fetch cub`",
        "for 200 runs",
        "--set benchmark=cifar-fs",
    ):
        assert words in listed.stderr


def test_table1_without_data_runs_its_miniature_and_exits_3():
    ended = dialtui("--preset", "table1", "--headless", *set_arguments({"method.name": "fsr"}))
    assert ended.returncode == 3
    assert "runs table1-mini instead" in ended.stderr
    title, _, _, row, *_ = ended.stdout.splitlines()
    assert (title, row.split()[0], row.split()[-1]) == ("Table 1 in miniature", "FSR", "1")


def test_what_can_be_run_is_run_and_the_rest_is_named(tmp_path):
    photos = write_dataset(tmp_path / "photos")
    ended = dialtui("--json", *set_arguments(), "--sweep", f"data.primary=mini-cub,{photos}")
    missing, done = json.loads(ended.stdout)["runs"]
    assert (ended.returncode, missing["id"], missing["status"]) == (3, None, "missing-data")
    assert (missing["spec"]["data"]["test"], done["status"]) == ("cub", "done")
    assert "data fetch mini-imagenet" in ended.stderr
    assert "data fetch cub" in ended.stderr


def test_a_stand_in_for_a_benchmark_gets_no_published_figure(tmp_path):
    standard = standard_split("tiered-imagenet")
    for split in ("train", "val", "test"):
        for name in [name for name in standard if standard[name] == split][:5]:
            write_class(tmp_path / "tiered" / split / name, images=20)
    assert dialtui("data", "add", "tiered-imagenet", tmp_path / "tiered").returncode == 0
    column = load_preset("table1").set("seed", 0).set("benchmark", "tiered-imagenet")
    with pytest.raises(InputError, match="For benchmark tiered-imagenet: noise"):
        make_plan(column, Library())
    plan = make_plan(column.set("noise", [{"count": 2}]), Library())
    assert "Only 15 of tiered-imagenet's 608 classes" in plan.notes[0]
    assert [result.published for result in make_report(plan).results] == [{}] * 8


def test_a_terminal_is_offered_the_download_with_its_size():
    ours, theirs = pty.openpty()
    command = [*COMMAND, "--headless", *set_arguments({"data.primary": "cifar-fs"})]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.DEVNULL) as front:
        os.close(theirs)
        seen = b""
        while b"[y/N]" not in seen:
            seen += os.read(ours, 4096)
        os.write(ours, b"n\n")
    assert b"Download cifar-fs (169.0 MB)?" in seen
    assert front.returncode == 3


def test_an_estimate_counts_steps_pixels_and_nets():
    def seconds(method, steps):
        experiment = load_preset("quickstart").set("method.name", method).set("train.steps", steps)
        entries = make_plan(experiment, Library()).entries
        return seconds_left(entries, Pace("cuda", 0.001, 1e-7), Placement())

    a_step = (seconds("plain", 2000) - seconds("plain", 1000)) / 1000
    assert a_step == pytest.approx(0.001 + 100 * 28 * 28 * 1e-7)
    a_step = (seconds("co-teaching", 2000) - seconds("co-teaching", 1000)) / 1000
    assert a_step == pytest.approx(2 * (0.001 + 120 * 28 * 28 * 1e-7))


@pytest.mark.parametrize(
    ("sets", "sweeps"),
    [(["noise.ratio=0.4"], []), (["noise.kind=pair"], []), ([], ["noise.ratio=0.2,0.4"])],
)
def test_the_clean_control_stays_clean(sets, sweeps):
    for cell in apply_assignments(load_preset("controls"), sets, sweeps).cells():
        assert bool(cell.spec.noise) == (cell.labels["control"] != "clean labels")


def test_a_swept_count_takes_the_place_of_a_swept_ratio():
    assert "noise.ratio" not in load_preset("fig1").sweep("noise.count", [5, 10]).axes


def reported(name, sets, sweeps=()):
    experiment = apply_assignments(load_preset(name), ["seed=0", *sets], sweeps)
    return make_report(make_plan(experiment, Library())).results


@pytest.mark.parametrize("change", ["noise=[]", "eval.ways=20", "eval.support_noise=0.4"])
def test_another_problem_has_no_published_figure(change):
    assert not any(result.published for result in reported("table1", [change]))


def test_other_data_never_goes_by_a_benchmarks_name():
    results = reported("table1", ["benchmark=cub", "method.name=dial"], ["data.primary=glyphs,cub"])
    assert [(r.column, bool(r.published)) for r in results] == [("glyphs", False), ("cub", True)]
    assert reported("fig3", ["data.primary=glyphs"])[0].row == "DIAL, glyphs + cub:train"


def test_a_method_that_the_presets_learner_cannot_take_is_a_changed_protocol():
    result = reported("table2", ["method.learner=protonet", "method.name=fsr"])[0]
    assert (result.changes["method.learner"], result.published) == ("protonet", {})
