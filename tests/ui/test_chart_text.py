import subprocess
import sys

from dialtui.report.chart import Chart, Point
from dialtui.ui.plots.chart_text import chart_text

SWEEP = Chart(
    "1-shot",
    "γ",
    {0.1: "0.1", 0.5: "0.5"},
    False,
    {"DIAL\x1b[2J": [Point(0.1, 60, 5), Point(0.5, 80, 0)], "ProtoNet": [Point(0.1, 50, 0)]},
)


def test_a_chart_fills_its_size_with_a_letter_at_each_mean():
    lines = chart_text(SWEEP, 50, 16, colour=False).split("\n")
    assert len(lines) == 16 and max(map(len, lines)) <= 50
    assert lines[:2] == ["1-shot test accuracy by γ", "A DIAL?[2J  B ProtoNet"]
    assert lines[2].startswith("80%") and lines[2].endswith("A")
    assert lines[-2].startswith("50%") and "B" in lines[-2]
    assert lines[-1].split() == ["0.1", "0.5"]


def test_series_in_one_category_do_not_hide_each_other():
    chart = Chart("", "data", {0: "cub"}, True, {name: [Point(0, 50, 0)] for name in "xy"})
    assert any(
        "A" in line and "B" in line for line in chart_text(chart, 40, 9, False).split("\n")[2:]
    )


def test_colour_and_ascii_are_by_request(monkeypatch):
    assert "\x1b[36m" in chart_text(SWEEP, 50, 16, colour=True)
    monkeypatch.setenv("DIALTUI_ASCII", "1")
    assert chart_text(SWEEP, 50, 16, colour=False).isascii()


def test_printing_a_chart_does_not_load_textual():
    code = "import sys, dialtui.ui.plots.chart_text; print('textual' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
