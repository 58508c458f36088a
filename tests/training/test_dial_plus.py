import numpy as np
import pytest
import torch
import torch.nn.functional as F
from builders import experiment, spec_and_inputs, write_class, write_dataset
from engine_builders import CPU, mode_of, train

from dialtui.data.library import Library
from dialtui.engine.contract import Block
from dialtui.engine.fewshot.label_memory import LabelMemory, wrong_share
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.fewshot.views import fixed_views
from dialtui.runs.planning import make_plan


def plus(settings=None):
    return mode_of({"method.name": "dial-plus"} | (settings or {}))


@pytest.mark.parametrize("classes", [7, 64])
@pytest.mark.parametrize("share", [0, 0.2, 0.5])
def test_the_share_of_wrong_labels_is_found_even_where_the_top_class_is_often_wrong(classes, share):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=20_000)
    logits = random.random((len(truth), classes))
    logits[np.arange(len(truth)), truth] = (
        np.sort(logits)[:, -2] + random.random(len(truth)) / classes
    )
    labels = (
        truth + (random.random(len(truth)) < share) * random.integers(1, classes, len(truth))
    ) % classes
    assert (logits.argmax(1) == truth).mean() < 0.9
    assert wrong_share(torch.tensor(logits), torch.tensor(labels)) == pytest.approx(share, abs=0.02)


def test_a_label_is_weighed_against_the_remembered_predictions_by_bayes_rule():
    memory, row, label = LabelMemory(5, 3), torch.tensor([4]), torch.tensor([0])
    untrusted = memory.weigh(row, label, torch.tensor([[0.2, 0.2, 0.6]]).log(), torch.tensor(0.0))
    assert untrusted.item() == pytest.approx(1, abs=1e-3)
    memory.rate.fill_(0.4 / 0.98)  # which this batch, with no label ranked last, brings to 0.4
    right = memory.weigh(row, label, torch.tensor([[0.3, 0.1, 0.6]]).log(), torch.tensor(1.0))
    weights = np.array([0.4, 0.2, 0.9]) ** 1.4 * [0.6, 0.2, 0.2]
    assert right.item() == pytest.approx(weights[0] / weights.sum(), abs=1e-5)


def test_it_finds_the_injected_noise_without_being_told_of_it(tmp_path):
    colours = str(write_dataset(tmp_path / "colours", classes=(8, 5, 5), images=40))
    settings = {"data.primary": colours, "noise.ratio": 0.3, "train.steps": 200, "method.batch": 32}
    mode = plus(settings)
    outputs = {name: column[-50:] for name, column in train(mode.build(), 200).items()}
    found = mode.observe(outputs, Block(0, 150, 200))
    assert outputs["cleansing/estimate"].mean() == pytest.approx(0.3, abs=0.1)
    assert min(np.nanmean(found[f"cleansing/{name}"]) for name in ("precision", "recall")) > 0.65


def test_an_epoch_meets_no_image_twice_and_a_small_set_is_one_batch(tmp_path):
    colours = {"data.primary": str(write_dataset(tmp_path / "colours"))}
    rows = plus(colours | {"method.batch": 10}).build().draw(Block(0, 0, 50))["query_rows"]
    assert len(set(rows[:4].ravel())) == len(set(rows[4:8].ravel())) == 40
    assert sorted(plus(colours).build().draw(Block(0, 0, 50))["query_rows"][7, 0]) == list(
        range(48)
    )


@pytest.mark.parametrize("backbone", ["conv4", "resnet12", "resnet18"])
def test_an_image_is_described_alone_and_like_its_mirror_unless_it_is_a_character(backbone):
    images = torch.randint(256, (4, 28, 28, 3), generator=torch.Generator().manual_seed(0))
    for flip in (True, None):
        method = plus({"views.flip": flip, "method.backbone": backbone, "method.batch": 4}).build()
        train(method, 1)
        method.pyramid.fit(method.net, [images, images // 2], method.heads[-1].weight)
        features = method.predictor().features
        torch.testing.assert_close(features(images)[:1], features(images[:1]), atol=1e-3, rtol=0)
        assert torch.allclose(features(images), features(images.flip(2)), atol=1e-5) == bool(flip)


def test_fixed_views_move_an_image_along_both_diagonals():
    image = torch.zeros(1, 16, 16, 3)
    image[0, 5, 4] = 1
    places = [view[0, ..., 0].nonzero()[0].tolist() for view in fixed_views(image, True, 1 / 8)]
    assert places == [[5, 4], [7, 6], [3, 2], [5, 11], [7, 13], [3, 9]]
    assert len(list(fixed_views(image, False, 0))) == 1


def test_likeness_compares_images_by_their_cosines_to_the_training_classes():
    method = plus({"method.pyramid": False, "method.likeness": 2}).build()
    images = torch.randint(256, (6, 28, 28, 3), generator=torch.Generator().manual_seed(0))
    method.pyramid.fit(method.net, [images], method.heads[-1].weight)
    own, likeness = method.predictor().features(images).split(method.net.width, 1)
    cosines = 2 * F.normalize(method.heads[-1](own)).detach()
    torch.testing.assert_close(likeness @ likeness.T, cosines @ cosines.T, atol=1e-4, rtol=0)


def test_it_needs_no_episode_of_training_images(tmp_path):
    root = write_dataset(tmp_path / "colours", classes=(2, 5, 5))
    write_class(root / "train/rare", images=1)
    spec, inputs = spec_and_inputs({"method.name": "dial-plus", "data.primary": str(root)})
    assert inputs.notes == []
    assert len(set(train(FewShot(spec, inputs, CPU).build(), 1)["query/rows"].ravel())) == 17


def test_a_setting_that_cannot_reach_a_backbone_makes_no_new_run():
    def runs(backbone):
        swept = experiment({"method.name": "dial-plus", "method.backbone": backbone})
        return len(make_plan(swept.sweep("method.deep_loss", [0, 1]), Library()).runs)

    assert (runs("conv4"), runs("resnet18")) == (2, 1)
