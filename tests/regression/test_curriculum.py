import numpy as np
import pytest
from engine_builders import train
from regression_builders import SMALL, regression_of

from dialtui.data.library import Library
from dialtui.engine.contract import Block
from dialtui.runs.planning import make_plan
from dialtui.spec.experiment import Experiment
from dialtui.spec.pacing import Pacing, kept_share
from dialtui.spec.regression import Curriculum


def plan_of(settings):
    return make_plan(Experiment(settings=SMALL | settings), Library())


@pytest.mark.parametrize(
    ("growth", "shares"),
    [
        ("linear", [0.1, 0.28, 0.46, 0.64, 0.82, 1, 1]),
        ("geometric", [0.1, 0.1585, 0.2512, 0.3981, 0.6310, 1, 1]),
        ("root", [0.1, 0.4561, 0.6372, 0.7772, 0.8955, 1, 1]),
    ],
)
def test_the_pacing_table(growth, shares):
    curriculum = Curriculum(order="easy-first", growth=growth)
    assert [kept_share(curriculum, t) for t in range(7)] == pytest.approx(shares, abs=5e-5)


def test_the_posters_whole_set_is_in_use_from_step_2300():
    pacing = Pacing(Curriculum(order="hard-first"), 128_000, 128)
    assert [epoch.first for epoch in pacing.growing] == [0, 100, 380, 840, 1480]
    assert [pacing.epoch_at(step).kept for step in (2299, 2300)] == [104_960, 128_000]


@pytest.mark.parametrize(("order", "sign"), [("easy-first", 1), ("hard-first", -1)])
def test_each_epoch_passes_once_over_the_tasks_that_the_current_model_ranks_first(order, sign):
    """The second epoch starts at step 10, within a block."""
    settings = {"curriculum.order": order, "tasks.count": 1000, "tasks.noisy_share": 0.5}
    rows = train(regression_of(settings).build(), 38)["task/rows"]
    for first, last, kept in ((0, 10, 100), (10, 38, 280)):
        model = regression_of(settings).build()
        if first:
            train(model, first)
        expected = np.argsort(sign * model.task_losses(None))[:kept]
        assert sorted(rows[first:last].ravel()) == sorted(expected)


def test_without_a_curriculum_an_epoch_is_all_tasks_in_a_new_order():
    rows = train(regression_of().build(), 40)["task/rows"].reshape(2, -1)
    assert (np.sort(rows) == np.arange(200)).all() and (rows[0] != rows[1]).any()


def test_the_statistics_see_easy_first_avoid_noisy_tasks():
    settings = {"tasks.count": 1000, "tasks.noisy_share": 0.5, "tasks.noise": 3}
    shares = {}
    for order in ("easy-first", "random", "hard-first"):
        mode = regression_of(settings | {"curriculum.order": order})
        series = mode.observe(train(mode.build(), 10), Block(0, 0, 10))
        shares[order] = series["pacing/noisy"].mean()
        assert (series["pacing/chance"] == 0.5).all()
    assert shares == pytest.approx({"easy-first": 0, "random": 0.5, "hard-first": 1}, abs=0.12)


def test_a_run_too_short_for_its_pacing_is_told_so():
    paced = {"curriculum.order": "random", "tasks.count": 1000}
    (note,) = plan_of(paced | {"train.steps": 100}).notes
    assert "from step 230" in note and "64%" in note
    assert plan_of(paced | {"train.steps": 231}).notes == []


def test_settings_without_effect_share_a_run():
    def id_of(settings):
        return plan_of(settings).runs[0].id

    unread = {"tasks.noise": 0.5, "curriculum.growth": "root", "method.gamma": 0.1}
    assert id_of(unread) == id_of({}) != id_of({"tasks.noisy_share": 0.3})
    assert plan_of(unread).notes == ["Ignored in regression mode: method.gamma."]
