import math
from array import array

import numpy as np
import pytest

from dialtui.runs.events import Series
from dialtui.ui.live.histogram import histogram_figure, paint_histogram
from dialtui.ui.plots.axis import Axis, axis_around
from dialtui.ui.plots.curve import MOST_BUCKETS, Curve
from dialtui.ui.plots.figure import Figure, Layer
from dialtui.ui.plots.frame import framed
from dialtui.ui.plots.plotext_adapter import paint
from dialtui.ui.plots.scales import LOSS


def series(values):
    return Series(array("q", range(1, len(values) + 1)), array("d", values))


def drawn(figure, painter=paint, width=40, height=10):
    return [
        "".join(character for character, _ in row) for row in framed(figure, width, height, painter)
    ]


def test_a_long_curve_is_few_points_and_keeps_its_spike():
    values = np.ones(100_000)
    values[54_321] = 99
    curve = Curve(len(values))
    curve.follow(series(values))
    _, extremes = curve.extremes()
    assert len(extremes) <= 2 * MOST_BUCKETS
    assert extremes.max() == 99


def test_following_in_parts_equals_reading_at_once():
    values = np.random.default_rng(0).random(3000)
    whole, parts = Curve(3000), Curve(3000)
    whole.follow(series(values))
    for end in (1, 1234, 1234, 3000):
        parts.follow(series(values[:end]))
    np.testing.assert_allclose(parts.smoothed(0.04), whole.smoothed(0.04))


def test_smoothing_is_the_mean_of_the_latest_steps():
    curve = Curve(20)
    curve.follow(series(range(1, 21)))
    assert curve.smoothed(0.04)[1][[0, 1, -1]].tolist() == [1, 1.5, 15.5]


def test_a_resume_takes_back_superseded_points():
    curve = Curve(10)
    curve.follow(series([1, 50, math.nan]))
    assert curve.first_undefined == 3
    curve.follow(series([1, 2, 3, 4]))
    assert (curve.means()[1].tolist(), curve.first_undefined) == ([1, 2, 3, 4], None)


def test_ticks_are_round_and_plain():
    assert list(Axis(0, 2000).ticks(41, 10).values()) == ["0", "500", "1k", "1.5k", "2k"]


@pytest.mark.parametrize("low, high", [(0, 0), (5, 5), (-3, -3), (0, 1e-320), (-1e299, 1e299)])
def test_any_range_gives_an_axis_that_holds_it(low, high):
    axis = axis_around(low, high)
    assert axis.low <= low <= high <= axis.high
    assert len(axis.ticks(10, 3)) >= 2


def test_values_that_would_abort_or_stall_plotext_are_drawn_safely():
    y = np.array([0, math.nan, 1e30, math.inf, -1e30, 1])
    lines = drawn(Figure(Axis(0, 5), Axis(0, 1), [Layer(np.arange(6.0), y, "first", tag="T")]))
    assert lines[0].endswith("T")


def test_wrong_labels_are_drawn_below_the_right_ones_with_the_cut():
    histogram = {"edges": [0, 1, 2], "right": [16, 0], "wrong": [0, 4], "cut": 2}
    *_, right, above_wrong, wrong, _ = drawn(histogram_figure(histogram), paint_histogram, 40, 6)
    assert right.rstrip() == "█" * 20 + " " * 19 + "┊"
    assert above_wrong.strip() == "┊"
    assert wrong.rstrip() == " " * 20 + "█" * 20


def test_the_first_steps_do_not_take_the_height_of_a_loss_but_a_late_spike_does():
    x, y = np.arange(100.0), np.ones(100)
    y[0] = 40
    assert LOSS.axis([Layer(x, y, "first")], log=False).high < 2
    y[70] = 30
    assert LOSS.axis([Layer(x, y, "first")], log=False).high >= 30


def test_a_log_axis_has_plain_ticks_and_no_place_for_zero():
    y = LOSS.placed(np.array([0, 0.02, 300]), log=True)
    axis = LOSS.axis([Layer(np.arange(3.0), y, "first")], log=True)
    assert math.isnan(y[0])
    assert list(axis.ticks(30, 3).values()) == ["0.01", "0.1", "1", "10", "100", "1k"]
