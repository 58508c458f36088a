import csv
import io
import json
import shutil
import subprocess

import pytest
from builders import dialtui
from fits import finish_fit
from PIL import Image

from dialtui import atomic
from dialtui.data.library import Library
from dialtui.report.chart import Point
from dialtui.report.charts import charts
from dialtui.report.formats import render, text
from dialtui.report.formats.json import records
from dialtui.report.grids import grids
from dialtui.report.notes import notes
from dialtui.report.results import make_report
from dialtui.report.training_charts import training_plates
from dialtui.runs import history
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Status
from dialtui.runs.planning import make_plan
from dialtui.spec.assignments import apply_assignments
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset, save_preset

T2 = 4.3027  # Student's t for 95%, with 2 degrees of freedom
TINY = ["mode=regression", "train.steps=4", "tasks.count=64", "tasks.batch=16", "model.width=8"]


def planned(preset, sets=(), sweeps=()):
    experiment = load_preset(preset) if isinstance(preset, str) else preset
    return make_plan(apply_assignments(experiment, sets, sweeps), Library())


def finished(preset, sets=(), sweeps=()):
    plan = planned(preset, sets, sweeps)
    for entry in plan.distinct:
        finish_fit(entry, above=1)
    return make_report(plan)


@pytest.fixture
def fair():
    """No curriculum is 1, 2 and 3 above the limit, the rest a tenth more. Easy validates best."""
    plan = planned("np-fair", sweeps=["seed=0,1,2"])
    for entry in plan.entries:
        order, scale = entry.spec.curriculum.order, 1 + entry.spec.seed
        above = scale * (1 if order == "none" else 1.1)
        finish_fit(entry, above, validation=entry.spec.tasks.noisy_share - (order == "easy-first"))
    return plan


def record(plan, row, measure="nll", noise=0.2):
    wanted = {"row": row, "set": "in-task", "noise": noise, "measure": measure}
    return next(r for r in records(make_report(plan)) if wanted.items() <= r.items())


def test_a_record_has_the_paired_difference_and_the_gap_to_the_limit(fair):
    easy = record(fair, "NP easy-first")
    assert (easy["baseline"], easy["seeds"], easy["column"]) == ("NP", 3, "noisy share=0")
    wanted = {"mean": 2.4, "std": 1.1, "limit": 0.2, "gap": 2.2, "gap_ci95": 1.1 * T2 / 3**0.5}
    wanted |= {"difference": 0.2, "difference_ci95": 0.1 * T2 / 3**0.5}
    assert {name: easy[name] for name in wanted} == pytest.approx(wanted, abs=1e-3)
    assert record(fair, "NP", noise=0)["limit"] is None
    assert record(fair, "NP", "coverage_90")["gap"] == pytest.approx(-0.1)


def test_csv_has_every_measure_of_every_test(fair):
    rows = list(csv.DictReader(io.StringIO(render(make_report(fair), "csv"))))
    assert len(rows) == 12 * (6 + 6 * 3 + 6) * 6
    wanted = {"row": "NP", "set": "A=2", "noise": "0.4", "measure": "rmse"}
    found = [(r["mean"], r["tasks.noisy_share"]) for r in rows if wanted.items() <= r.items()]
    assert found == [("0.6", "0"), ("0.6", "0.3"), ("0.6", "0.6")]


def test_a_sweeps_text_is_three_tables_that_fit_80_columns(fair):
    report = make_report(fair)
    nll, difference, digest = grids(report, brief=True)
    assert nll.rows[:3] == [
        ["limit", "", "0.200", "0.400", "0.600", ""],
        ["noisy share=0", "", "", "", "", ""],
        ["NP", "2.000±1.000", "2.200±1.000", "2.400±1.000", "2.600±1.000", "3"],
    ]
    assert difference.rows[1] == ["NP easy-first *", *["+0.200±0.248"] * 4, "3"]
    assert digest.rows[2] == ["NP", "0.400", "80", *["2.200"] * 6, "3"]
    lines = text.render(report, 80).splitlines()
    assert max(map(len, lines)) <= 80 and len(lines) < 65


def test_documents_have_each_set_with_its_differences_and_limits(fair):
    tables = {grid.title.removeprefix("Fair rerun: "): grid for grid in grids(make_report(fair))}
    shifted = tables["Δ out-of-task NLL at s=0.4"]
    assert shifted.header[1:-1] == ["n=3", "n=4", "A=1", "A=2", "P=1±0.5", "P=1.5±0.5"]
    assert tables["Δ in-task RMSE"].rows[1][1] == "+0.020±0.025"
    assert [row[2] for row in tables["in-task coverage"].rows[:3]] == ["50/90/95", "", "40/80/85"]
    assert "| **noisy share=0.3** |" in render(make_report(fair), "markdown")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(fair, tmp_path):
    (tmp_path / "table.tex").write_text(render(make_report(fair), "latex"))
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "table"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout[-1500:]


def test_best_is_the_lowest_validation_among_equal_training_noise(fair, tmp_path):
    best = [(r.column, r.row) for r in make_report(fair).results if r.best]
    assert best == [(f"noisy share={share}", "NP easy-first") for share in (0, 0.3, 0.6)]
    arms = [{"name": str(s), "tasks": {"noise": s, "noisy_share": 1}} for s in (0.1, 0.2)]
    document = {"mode": "regression", "sweep": {"arm": arms}}
    report = finished(Experiment.from_document(document, "arms", tmp_path))
    assert [(r.row, r.best) for r in report.results] == [("NP, 0.1", False), ("NP, 0.2", False)]


def test_one_run_is_one_short_table():
    report = finished("np-quickstart")
    (grid,) = grids(report, brief=True)
    assert len(grid.rows) == 12
    assert grid.rows[:2] == [
        ["in-task s=0", "1.000±0.050", "0.100", "40/80/85", "1"],
        ["in-task s=0.2", "1.200±0.050 [0.200]", "0.300 [0.200]", "40/80/85 [50/90/95]", "1"],
    ]
    assert record(report.plan, "NP easy-first")["gap_ci95"] == 0.03


def test_failed_and_waiting_runs_are_named(fair):
    for entry in fair.entries:
        if entry.spec.curriculum.order == "random" or entry.spec.seed == 2:
            entry.run.result_path.unlink()
            entry.run.write_status(Status("stopped" if entry.spec.seed == 2 else "failed"))
    rows = grids(make_report(fair), brief=True)[0].rows
    assert (rows[2][1], rows[2][-1]) == ("1.500±0.707", "2/3")
    assert rows[5] == ["NP random !", "failed", "", "", "", "0/3"]
    assert text.render(make_report(fair)).count("NP random") == 3  # once for each share
    assert len(grids(make_report(planned("np-robust")))) == 1


def test_the_posters_figures_stand_under_its_own_measure(tmp_path):
    save_preset(load_preset("np-poster").set("train.lr", 0.01), tmp_path / "saved.toml")
    report = finished(str(tmp_path / "saved.toml"), ["seed=0", "tasks.noisy_share=0.3"])
    assert grids(report, brief=True)[0].rows[1:] == [
        ["NP, baseline ‡", "3.000", "3.200", "3.400", "3.600", "1"],
        ["published", "(-0.05)", "(0.88)", "(4.68)", "(9.86)", ""],
        ["NP hard-first, SPL ‡", "3.000", "3.200", "3.400", "3.600", "1"],
        ["published", "(0.16)", "(0.37)", "(1.90)", "(3.90)", ""],
    ]
    published = {(r["set"], r["measure"]) for r in records(report) if r["published"]}
    assert published == {("poster", "nll_one_sample")}


@pytest.mark.parametrize(
    "change",
    ["tasks.noise=0.5", "tasks.noisy_share=0.5", "tasks.family=rbf", "model.name=cnp"],
)
def test_another_problem_loses_the_posters_figures(change):
    report = finished("np-poster", ["seed=0", "tasks.noisy_share=0.3", change])
    assert not any(result.published for result in report.results)
    assert "published" not in render(report, "text").lower()


def test_the_poster_shares_four_of_its_six_arms_with_the_fair_rerun():
    poster, fair = (
        {run.id for run in planned(p, ["seed=0"]).runs} for p in ("np-poster", "np-fair")
    )
    assert len(poster & fair) == 4


def test_each_family_has_its_own_limit_and_sets():
    report = finished("np-quickstart", sweeps=["tasks.family=fourier,rbf"])
    digest = grids(report, brief=True)[-1]
    names = [row[0] for row in digest.rows]
    assert names[:2] == ["tasks.family=fourier", "limit"] and names.count("limit") == 2
    rbf = dict(zip(digest.header, digest.rows[-1], strict=True))
    assert (rbf["n=3"], rbf["matern"]) == ("", "1.200")
    assert not report.compares


def test_mixed_modes_have_tables_of_their_own():
    sweeps = ["mode=fewshot,regression", "curriculum.order=none,random"]
    plan = planned(Experiment(), ["eval.shots=1"], sweeps)
    fewshot, *regressions = plan.distinct
    fewshot.run.write_request(fewshot.request)
    atomic.write_json(fewshot.run.result_path, {"accuracy_1shot": 70.0, "val_accuracy_1shot": 60})
    for number, entry in enumerate(regressions):
        finish_fit(entry, above=number)
    report = make_report(plan)
    accuracy, _, difference, _ = grids(report, brief=True)
    assert accuracy.rows == [["DIAL", "70.00", "1"]]
    assert difference.rows == [["NP random", *["+1.000"] * 4, "1"]]
    assert "Δ is the change from NP, paired by seed." in notes(report)
    first, second, *_ = csv.DictReader(io.StringIO(render(report, "csv")))
    assert [(r["shots"], r["set"]) for r in (first, second)] == [("1", ""), ("", "in-task")]
    assert {chart.unit for chart in charts(report)} == {"%", ""}


def test_charts_have_95_percent_intervals_and_the_limit(fair):
    drawn = charts(make_report(fair))
    assert (drawn[0].title, drawn[0].y_title) == ("noisy share=0", "in-task NLL")
    assert drawn[0].series["NP"][1] == pytest.approx(Point(0.2, 2.2, T2 / 3**0.5), abs=1e-3)
    assert [point.x for point in drawn[0].references["limit"]] == [0.2, 0.3, 0.4, 0.5, 0.6]
    assert (drawn[-1].x_title, len(drawn[-1].series)) == ("noisy share", 4)


def test_the_loss_band_is_the_deviation_of_each_step(fair):
    for entry in fair.entries[1::12]:  # easy-first on clean tasks
        swing = entry.spec.seed - 1
        columns = {"loss/total": [5 + swing, 5 - swing] * 300, "pacing/kept": [0.1] * 600}
        EventWriter(entry.run.events_path, 0).write(range(1, 601), columns)
    _, loss, _ = training_plates(make_report(fair))
    (chart,) = loss.charts
    assert chart.series["NP easy-first"][0] == Point(1.5, 5, 1)
    assert chart.pacing["NP easy-first"][0].mean == pytest.approx(0.1)


def test_a_real_run_is_reported_and_drawn_but_has_no_bound(tmp_path):
    sets = [word for setting in (*TINY, "eval.episodes=4") for word in ("--set", setting)]
    ran = dialtui("--headless", *sets)
    assert ran.returncode == 0, ran.stderr
    (run,) = history.latest().runs
    test = run.metrics()["tests"][1]
    assert f"{test['nll']:.3f}±{test['ci95']:.3f} [{test['oracle_nll']:.3f}]" in ran.stdout
    shown = dialtui("report", run.id, "--format", "json", "--figures", tmp_path / "out")
    assert all(r["mean"] is not None for r in json.loads(shown.stdout)["results"])
    pictures = {p.stem.removeprefix(f"{run.id}-"): p for p in (tmp_path / "out").glob("*.png")}
    assert pictures.keys() == {
        *("examples", "loss", "during-training", "in-task", "out-of-task", "rmse")
    }
    assert len(Image.open(pictures["examples"]).getcolors(10**6)) > 50
    assert "poster s=0.6" in dialtui("report", run.id, "--all").stdout
    refused = dialtui("bound", run.id)
    assert refused.returncode == 2 and "few-shot runs" in refused.stderr
