import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from dialtui.data.regression.families import draw_functions
from dialtui.data.regression.noise import noise_levels, unit_noise
from dialtui.data.regression.test_sets import trials
from dialtui.engine.regression.tasks import TaskSet
from dialtui.errors import InputError
from dialtui.spec.regression import Tasks
from dialtui.spec.settings import resolve
from dialtui.streams import stream


def test_fourier_tasks_have_the_moments_of_their_definition():
    values = TaskSet.generated(Tasks(), 20_000, stream(0, "test")).y
    assert values.mean() == pytest.approx(-1 / 4, abs=0.01)
    assert values.var() == pytest.approx(1 / 48 + 2 / 3, abs=0.02)


def test_a_fourier_task_repeats_after_its_period():
    x = np.array([[-0.9, -0.4, 0.1, 0.0]], np.float32).repeat(50, 0)
    y = draw_functions(Tasks(terms=4, period=0.5, period_spread=0), x, stream(0, "test"))
    assert np.ptp(y[:, :3], axis=1).max() < 1e-3 < np.median(abs(y[:, 3] - y[:, 0]))


@pytest.mark.parametrize(("family", "correlation"), [("rbf", 0.6065), ("matern", 0.5240)])
def test_gaussian_processes_correlate_as_their_kernels_at_one_lengthscale(family, correlation):
    x = np.array([[0, 0.25]], np.float32).repeat(40_000, 0)
    y = draw_functions(Tasks(family=family), x, stream(0, "test"))
    assert np.cov(y.T).ravel() == pytest.approx([1, correlation, correlation, 1], abs=0.025)


def test_each_kind_of_noise_has_its_shape():
    gaussian, heavy, outliers = (
        unit_noise(kind, (400_000,), stream(0, "test"))
        for kind in ("gaussian", "student-t", "outliers")
    )
    assert [gaussian.std(), outliers.std()] == pytest.approx([1, 1], abs=0.02)
    assert (outliers != 0).mean() == pytest.approx(0.1, abs=0.005)
    assert np.quantile(heavy, 0.99) == pytest.approx(stats.t.ppf(0.99, 3) / 3**0.5, rel=0.03)


def test_the_noisy_share_is_exact_and_nested():
    some, more = (noise_levels(Tasks(noisy_share=s), 1000, 0, "train") for s in (0.3, 0.6))
    assert ((some > 0).sum(), (more > 0).sum()) == (300, 600)
    assert set(np.unique(some)) == {0, np.float32(0.2)} and (more[some > 0] > 0).all()
    drawn = noise_levels(Tasks(noisy_share=1, least_noise=0.1, noise=0.5), 4000, 0, "train")
    assert np.quantile(drawn, [0, 0.5, 1]) == pytest.approx([0.1, 0.3, 0.5], abs=0.01)


def test_the_posters_tests_are_all_there():
    found = [(trial.name, level) for trial in trials(Tasks()) for level in trial.levels]
    shifted = ["n=3", "n=4", "A=1", "A=2", "P=1±0.5", "P=1.5±0.5"]
    assert found == [
        *(("in-task", s) for s in (0, 0.2, 0.3, 0.4, 0.5, 0.6)),
        *((name, s) for name in shifted for s in (0, 0.2, 0.4)),
        *(("poster", s) for s in (0, 0.2, 0.3, 0.4, 0.5, 0.6)),
    ]


@given(st.lists(st.integers(2, 40), min_size=1, max_size=6), st.sampled_from([None, 1, 3]))
def test_a_series_gives_distinct_points_of_its_own_to_context_and_targets(sizes, fewest):
    numbers = np.arange(sum(sizes), dtype=np.float32)
    series = TaskSet(Tasks(file="f", context=8, targets=4), numbers, -numbers, np.array(sizes))
    taken = series.take(np.arange(len(sizes)), stream(0, "test"), fewest)
    for x, y, present, size, end in zip(*taken.values(), sizes, np.cumsum(sizes), strict=True):
        assert present[:8].any() and present[8:].any()
        assert len(set(x[present])) == present.sum() and (y[present] == -x[present]).all()
        assert end - size <= x[present].min() and x[present].max() < end
        assert fewest or present.sum() == min(size, 12)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"tasks.count": 5_000_000, "tasks.context": 500}, "lower tasks.count"),
        ({"tasks.family": "rbf", "tasks.context": 1000}, "lower tasks.count to 9,098"),
        ({"eval.episodes": 1_000_000}, "at most 208,333"),
        ({"model.width": 2048, "model.depth": 32}, "lower model.width"),
        ({"tasks.period_spread": 1}, "shortest period"),
        ({"tasks.least_noise": 0.3}, "above tasks.noise"),
        ({"model.width": 30}, "multiple of 4"),
        ({"curriculum.order": "easy"}, "easy-first"),
        ({"data.primary": "series.csv"}, "tasks.file"),
    ],
)
def test_bad_settings_name_their_cause(settings, words):
    with pytest.raises(InputError, match=words):
        resolve({"mode": "regression"} | settings)
