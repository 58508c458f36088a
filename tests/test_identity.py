import shutil

import pytest
from builders import experiment, picture, write_dataset

from dialtui.data.library import Library
from dialtui.runs.planning import make_plan


def id_of(settings):
    return make_plan(experiment(settings), Library()).runs[0].id


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"method.gamma": 0.1},
        {"noise.ratio": 0.1},
        {"data.auxiliary": "train"},
        {"data.image_size": 32},
        {"views.jitter": 0},
        {"eval.episodes": 9},
    ],
    ids=str,
)
def test_what_decides_the_result_changes_the_id(change):
    assert id_of(change) != id_of({})


def test_what_has_no_effect_leaves_the_id():
    plain = {"method.name": "plain"}
    ignored = {"method.gamma": 0.1, "method.inner_lr": 1, "data.auxiliary": "test", "views.crop": 1}
    restated = {"seed": 0, "data.image_size": 28, "noise.ratio": 0}
    assert id_of(plain | ignored | restated) == id_of(plain)


def test_the_id_follows_the_images_not_their_path(tmp_path):
    first = write_dataset(tmp_path / "first")
    second = shutil.copytree(first, tmp_path / "second")
    assert id_of({"data.primary": str(first)}) == id_of({"data.primary": str(second)})
    picture("edited").save(second / "train" / "train0" / "0.png")
    assert id_of({"data.primary": str(first)}) != id_of({"data.primary": str(second)})
