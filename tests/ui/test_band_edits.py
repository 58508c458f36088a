from dialtui.spec.experiment import Experiment
from dialtui.ui.compose.bands import bands_of, with_band_values, with_new_band, without_band

TWO = Experiment().set("noise", [{"classes": "1-2", "count": 4}, {"classes": "3", "ratio": 0.1}])


def test_a_new_band_takes_the_clean_classes():
    assert bands_of(with_new_band(TWO, [0, 0, 1, -1, -1]))[-1]["classes"] == "4-5"


def test_without_clean_classes_a_new_band_takes_half_of_the_widest():
    bands = bands_of(with_new_band(TWO, [0, 0, 1]))
    assert [band["classes"] for band in bands] == ["1", "3", "2"]


def test_a_sweep_stays_with_its_band_when_an_earlier_one_goes():
    experiment = TWO.sweep("noise.1.count", [1, 2]).sweep("noise.2.ratio", [0.1, 0.4])
    assert without_band(experiment, 0).axes == {"noise.1.ratio": [0.1, 0.4]}


def test_removing_the_last_band_removes_the_sweep_over_every_band():
    experiment = without_band(Experiment().sweep("noise.ratio", [0.1, 0.4]), 0)
    assert [cell.spec.noise for cell in experiment.cells()] == [[]]


def test_a_count_replaces_a_swept_ratio():
    experiment = with_band_values(TWO.sweep("noise.2.ratio", [0.1, 0.4]), 1, "count", [7])
    assert [cell.spec.noise[1].count for cell in experiment.cells()] == [7]


def test_an_edit_is_not_overridden_by_a_sweep_over_every_band():
    experiment = with_band_values(TWO.sweep("noise.ratio", [0.1, 0.4]), 1, "ratio", [0.3])
    assert [cell.spec.noise[1].ratio for cell in experiment.cells()] == [0.3]
