import re

import pytest
import torch
from builders import wait_until
from engine_builders import loop_of, mode_of

from dialtui.data.library import Library
from dialtui.engine.checkpoint import load_checkpoint
from dialtui.engine.contract import Block
from dialtui.errors import InputError
from dialtui.runs import control
from dialtui.runs.forks import fork_of
from dialtui.runs.placement import Placement
from dialtui.runs.planning import make_plan


@pytest.fixture
def parent():
    run, loop = loop_of({"data.auxiliary": "test", "noise.ratio": 0.4})
    loop.run()
    return run


def planned(run, changes):
    return make_plan(fork_of(run, changes), Library())


def weights(run):
    last = load_checkpoint(run.checkpoint_path)[1]["last"]
    return torch.cat([w.flatten() for k, w in last.items() if re.fullmatch(r"net.*weight", k)])


def test_a_fork_starts_from_its_parent_and_outlives_it(parent):
    changes = {"train.steps": 2, "train.lr": 1e-5, "method.gamma": 0.2, "data.auxiliary": "val"}
    plan, inherited = planned(parent, changes), weights(parent)
    control.launch(plan, Placement())
    control.remove([parent])
    (fork,) = plan.runs
    wait_until(lambda: not fork.status().active)
    assert 0 < (weights(fork) - inherited).abs().max() < 1e-4
    wait_until(lambda: not fork.parent_path.exists())  # a finished run needs it no more
    assert fork.metrics()["cleansing_dropped"] == pytest.approx(0.2)
    assert fork.metrics()["saw_test_images"] is True  # its parent did
    assert planned(fork, {}).entries[0].spec.train.first_step == 6 + 2


def test_a_fork_meets_new_episodes():
    method = mode_of().build()
    first, later = (method.draw(Block(0, 0, 6, origin))["primary"][0] for origin in (0, 6))
    assert not torch.equal(first, later)


def test_a_forks_id_follows_its_parents_checkpoint(parent):
    before = planned(parent, {}).runs[0].id
    assert planned(parent, {}).runs[0].id == before != parent.id
    other, loop = loop_of({"data.auxiliary": "test", "noise.ratio": 0.4, "train.lr": 0.1})
    loop.run()
    other.checkpoint_path.replace(parent.checkpoint_path)
    assert planned(parent, {}).runs[0].id != before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method.name": "spl"}, "keeps its parent's method.name"),
        ({"data.image_size": 32}, "its parent's data"),
        ({"train.parent": "0" * 12}, "no checkpoint of run"),
    ],
)
def test_a_fork_that_cannot_follow_is_refused(parent, changes, message):
    with pytest.raises(InputError, match=re.escape(message)):
        planned(parent, changes)


@pytest.mark.parametrize("name", ["fsr", "dial-plus"])
def test_a_method_that_remembers_its_images_forks_only_on_the_same_ones(name):
    run, loop = loop_of({"method.name": name, "train.steps": 1})
    loop.run()
    assert planned(run, {"noise": [{"ratio": 0.2}]}).runs
    with pytest.raises(InputError, match="remembers each training image"):
        planned(run, {"noise": [{"ratio": 0.2, "kind": "outlier", "source": "val"}]})


def test_suspects_are_mostly_wrong_labels():
    settings = {"noise.ratio": 0.2, "method.name": "spl", "method.gamma": 0.2, "train.steps": 300}
    run, loop = loop_of(settings | {"method.filters": 16, "episode.tasks": 5, "train.lr": 0.005})
    loop.run()
    train = Library().inputs(run.request().spec).train
    rows = [suspect["row"] for suspect in run.snapshot()["suspects"][:50]]
    assert (train.given[rows] != train.truth[rows]).mean() > 0.5
