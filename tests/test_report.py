"""Reports over run folders whose results the tests write, so that the figures are known."""

import csv
import io
import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from builders import COMMAND, dialtui, write_dataset
from PIL import Image
from terminal import on_terminal

from dialtui import atomic
from dialtui.data.library import Library
from dialtui.errors import InputError
from dialtui.report.chart import Point
from dialtui.report.charts import charts
from dialtui.report.figures import write_figures
from dialtui.report.formats import render, text
from dialtui.report.formats.json import records
from dialtui.report.grids import grids
from dialtui.report.notes import notes
from dialtui.report.protocol import Protocol
from dialtui.report.results import make_report
from dialtui.runs import history
from dialtui.runs.folder import Status
from dialtui.runs.planning import make_plan
from dialtui.spec.assignments import apply_assignments
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset, save_preset

PAPER = """
[data]
auxiliary = "test"
[sweep]
seed = [0, 1, 2]
"method.name" = ["plain", "dial"]
benchmark = [{name = "easy", noise.ratio = 0.1}, {name = "hard", noise.ratio = 0.4}]
[report.published.easy]
dial = {1 = 61.82, 5 = 75.3}
"""
AWKWARD = ["=1+1", "a_b&c|d", "[x] 100% #1 {$y^2$} ~\\ <b>", "猫 é α\x1b[31m"]


def finish(entry, test, validation=50):
    entry.run.write_request(entry.request)
    metrics = {"accuracy_1shot": test, "accuracy_5shot": test + 10, "ci95_1shot": 0.5}
    metrics |= {
        "ci95_5shot": 0.4,
        "val_accuracy_1shot": validation,
        "val_accuracy_5shot": validation,
    }
    atomic.write_json(entry.run.result_path, metrics)


def planned(experiment, sets=(), sweeps=()):
    return make_plan(apply_assignments(experiment, sets, sweeps), Library())


@pytest.fixture
def paper(tmp_path):
    (tmp_path / "paper.toml").write_text(PAPER)
    return load_preset(str(tmp_path / "paper.toml"))


@pytest.fixture
def finished(paper):
    """Plain scores 40, 50, 60. DIAL gains 1, 2, 3 on that, but validates worse."""
    plan = planned(paper)
    for entry in plan.entries:
        seed, is_dial = entry.spec.seed, entry.spec.method.name == "dial"
        finish(entry, 40 + 10 * seed + is_dial * (1 + seed), validation=50 - is_dial)
    return plan


def record(plan, row, column="easy"):
    wanted = (row, column, 1)
    return next(
        r for r in records(make_report(plan)) if (r["row"], r["column"], r["shots"]) == wanted
    )


def test_means_deviations_and_the_paired_interval(finished):
    assert "paired by seed, ± its 95% interval." in render(make_report(finished), "text")
    dial = record(finished, "DIAL")
    assert (dial["mean"], dial["std"], dial["seeds"], dial["published"]) == (52, 11, 3, 61.82)
    assert (dial["baseline"], dial["difference"]) == ("ProtoNet", 2)
    assert dial["difference_ci95"] == pytest.approx(4.3027 / 3**0.5, abs=1e-3)  # t(2) x 1 / √3
    assert record(finished, "ProtoNet")["difference"] is None


def test_the_table_ends_with_accuracies_beside_the_published_ones(finished):
    assert grids(make_report(finished))[-1].rows == [
        ["ProtoNet", "60.00 ± 10.00*", "60.00 ± 10.00*", "3"],
        ["DIAL", "62.00 ± 11.00† (75.30)", "62.00 ± 11.00†", "3"],
    ]


def test_a_narrow_terminal_loses_no_figure(finished):
    report = make_report(finished)
    for width in (54, 40):
        lines = text.render(report, width).partition("Test accuracy")[0].splitlines()
        assert max(map(len, lines)) <= width
        assert "paper: 5-shot accuracy (seeds: 3)" in lines
        assert "\n".join(lines).count("62.00 ± 11.00") == 2


def test_best_means_validation_not_test(finished):
    assert [record(finished, row)["best"] for row in ("ProtoNet", "DIAL")] == [True, False]


def test_an_unfinished_experiment_pairs_only_the_seeds_that_both_have(finished):
    failed, waiting = finished.entries[0].run, finished.entries[5].run  # plain 0, and DIAL 1
    for run in (failed, waiting):
        run.result_path.unlink()
    failed.write_status(Status("failed"))
    waiting.write_status(Status("stopped"))
    dial, report = record(finished, "DIAL"), make_report(finished)
    assert (dial["seeds"], dial["difference"], dial["difference_ci95"]) == (2, 3, None)
    assert grids(report)[-1].rows[0][1:] == ["65.00 ± 7.07*!", "60.00 ± 10.00*", "2/3, 3"]
    assert "Runs not done: 1 failed, 1 stopped." in notes(report)


def test_a_changed_protocol_is_marked_where_it_has_an_effect(paper, tmp_path):
    narrowed = planned(paper, ["seed=7", "benchmark=easy", "method.name=dial"])
    assert (record(narrowed, "DIAL")["changed"], record(narrowed, "DIAL")["published"]) == (
        {},
        61.82,
    )
    save_preset(paper.set("method.gamma", 0.1), tmp_path / "saved.toml")
    changed = planned(load_preset(str(tmp_path / "saved.toml")))
    history.record(changed)
    for plan in (changed, history.find(changed.id)):
        assert record(plan, "DIAL")["changed"] == {"method.gamma": 0.1}
        assert record(plan, "ProtoNet")["changed"] == {}
        assert "‡ changed protocol: method.gamma = 0.1." in notes(make_report(plan))


def test_other_data_takes_the_columns_name_and_published_figure(paper, tmp_path):
    photos = write_dataset(tmp_path / "photos", images=20)
    report = make_report(planned(paper, [f"data.primary={photos}"]))
    assert {result.column for result in report.results} == {"photos (1)", "photos (2)"}
    assert not any(result.published for result in report.results)
    assert "easy" not in render(report, "text")


def test_any_sweep_has_a_table_and_a_chart():
    sweeps = ["method.gamma=0.3,0.1", "method.name=plain,dial,DIAL", "seed=0,1"]
    plan = planned(Experiment(), sweeps=sweeps)
    for entry in plan.distinct:
        gain = 10 * entry.spec.method.gamma if entry.spec.method.name == "dial" else 0
        finish(entry, 50 + gain, validation=50 + gain)
    report = make_report(plan)
    assert [row[:3] for row in grids(report)[0].rows] == [
        ["ProtoNet", "50.00 ± 0.00", ""],
        ["DIAL, γ=0.3 *", "53.00 ± 0.00", "+3.00 ± 0.00"],
        ["DIAL, γ=0.1", "51.00 ± 0.00", "+1.00 ± 0.00"],
    ]
    chart = charts(report)[0]
    assert (chart.x_title, chart.categorical) == ("γ", False)
    assert chart.series["ProtoNet"] == [Point(0.1, 50, 0), Point(0.3, 50, 0)]
    assert chart.series["DIAL"] == [Point(0.1, 51, 0), Point(0.3, 53, 0)]


@pytest.fixture
def awkward(tmp_path):
    groups = [{"name": name, "train": {"steps": n}} for n, name in enumerate(AWKWARD)]
    document = {
        "sweep": {"kind": groups, "benchmark": [{"name": "=A1"}, {"name": "@b", "seed": 1}]}
    }
    plan = planned(Experiment.from_document(document, "../=odd_$name$", tmp_path))
    for entry in plan.entries:
        finish(entry, 50)
    return make_report(plan)


def test_names_stay_text_in_text_markdown_csv_and_json(awkward):
    plain = render(awkward, "text")
    assert "DIAL, a_b&c|d" in plain
    assert "\x1b" not in plain
    rows = [line for line in render(awkward, "markdown").splitlines() if line.startswith("|")]
    assert {line.replace("\\\\", "").replace("\\|", "").count("|") for line in rows} == {5}
    assert any(r"a\_b\&c\|d" in line for line in rows)
    cells = list(csv.DictReader(io.StringIO(render(awkward, "csv"))))
    assert (cells[0]["kind"], cells[0]["column"], cells[0]["mean"]) == ("'=1+1", "'=A1", "50.0")
    assert {r["labels"]["kind"] for r in json.loads(render(awkward, "json"))["results"]} == {
        *AWKWARD
    }


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("main", ["table", "paper"])
def test_latex_compiles_alone_and_inside_a_paper(awkward, tmp_path, main):
    (tmp_path / "table.tex").write_text(render(awkward, "latex"))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\input{table}\typeout{went on}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", main]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert log.returncode == 0, log.stdout[-1500:]
    assert ("went on" in log.stdout) == (main == "paper")


def test_figures_stay_inside_their_folder_whatever_the_names(awkward, tmp_path):
    pdf, png = write_figures(awkward, tmp_path / "figures")
    assert pdf.parent == png.parent == tmp_path / "figures"
    assert pdf.read_bytes().startswith(b"%PDF")
    assert len(Image.open(png).getcolors(10**6)) > 50


def test_the_command_prints_charts_then_the_table(finished, tmp_path):
    history.record(finished)
    shown = dialtui("report", finished.id[:8], "--figures", tmp_path / "out")
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.endswith(render(make_report(finished), "text"))
    assert shown.stdout.count("1-shot") == 3
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["paper.pdf", "paper.png"]
    assert dialtui("report", finished.id, "--format", "xls").returncode == 2


def test_one_seed_has_its_own_interval_in_the_chart_and_none_on_its_difference(paper):
    plan = planned(paper, ["seed=0"])
    for entry in plan.entries:
        finish(entry, 40 - (entry.spec.method.name == "dial"))
    report = make_report(plan)
    assert {point.spread for line in charts(report)[0].series.values() for point in line} == {0.5}
    assert "Δ is the gain on ProtoNet, paired by seed." in notes(report)
    assert "& $-$1.00 &" in render(report, "latex")


def test_an_experiment_is_listed_and_found_by_its_name_while_that_is_its_own(finished, paper):
    history.record(finished)
    (listed,) = json.loads(dialtui("experiments", "--json").stdout)["experiments"]
    assert (listed["id"], listed["states"]) == (finished.id, {"done": 12})
    assert history.find("paper").id == finished.id
    history.record(planned(paper, ["seed=0"]))
    assert "4 done" in dialtui("experiments").stdout.splitlines()[-1]
    with pytest.raises(InputError, match=finished.id):
        history.find("paper")


def test_a_narrow_terminal_gets_whole_words_and_no_long_line():
    status, shown = on_terminal(["sh", "-c", 'stty cols 80; exec "$0" presets', *COMMAND])
    assert status == 0 and max(map(len, shown.splitlines())) <= 80
    assert f"    {load_preset('quickstart').description}" in shown.splitlines()


def test_a_name_is_never_taken_for_the_start_of_another_id(finished, paper):
    name = finished.runs[0].id[:6]
    history.record(planned(replace(paper, name=name), ["seed=1"]))
    ended = dialtui("rm", name)
    assert ended.returncode == 2 and "could be" in ended.stderr
    assert all(run.result_path.exists() for run in finished.runs)


def test_fixing_a_swept_noise_ratio_is_no_change_of_protocol():
    fixed = load_preset("plus-ablation").set("noise.ratio", 0.5).set("seed", 0)
    assert Protocol(fixed).changes({"part": "whole"}) == {}
    assert "noise" in Protocol(fixed.set("noise.kind", "pair")).changes({"part": "whole"})
