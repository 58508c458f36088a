import copy

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from builders import spec_and_inputs
from engine_builders import CPU
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torchvision.transforms.v2 import functional as vision

from dialtui.engine.fewshot.backbones import Conv
from dialtui.engine.fewshot.fomaml import Fomaml
from dialtui.engine.fewshot.protonet import ProtoNet, nearness
from dialtui.engine.fewshot.sampler import Sampler, distinct
from dialtui.engine.fewshot.tasks import Tasks, query_losses
from dialtui.engine.fewshot.views import draw_views, make_views
from dialtui.spec.schema import Views


def images(*shape):
    return torch.randint(0, 256, (*shape, 28, 28, 3), dtype=torch.uint8)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def test_protonet_is_a_softmax_over_squared_distances():
    prototypes, query = torch.tensor([[[0.0, 0], [2, 0]]]), torch.tensor([[[0.5, 1]]])
    expected = torch.tensor([-1.25, -3.25]).softmax(0)
    torch.testing.assert_close(nearness(prototypes, query)[0, 0].softmax(0), expected)


def test_the_first_layer_is_the_same_function_on_several_threads():
    layer, batch = Conv(3, 8), images(4).permute(0, 3, 1, 2) / 255
    torch.set_num_threads(2)
    with torch.autocast("cpu"):
        ours = layer(batch)
    torch.set_num_threads(1)
    assert "Convolution" not in ours.grad_fn.name()
    # Not torch's bfloat16 convolution: a CPU that emulates it rounds the gradient at each image.
    exact = F.conv2d(batch.bfloat16().double(), layer.weight.bfloat16().double(), padding=1)
    direction = torch.randn(4, 8, 28, 28).bfloat16()
    results = [
        (output.float(), *torch.autograd.grad((output * direction).sum(), layer.weight))
        for output in (ours, exact)
    ]
    torch.testing.assert_close(*results, atol=1e-2, rtol=1e-2)


def test_groups_share_one_batchnorm_pass():
    learner = ProtoNet(spec_and_inputs()[0], CPU)
    net, group = learner.build(), Tasks(images(1, 5, 1), images(1, 5))
    learner(net, group, group)
    counts = {m.num_batches_tracked.item() for m in net.modules() if isinstance(m, nn.BatchNorm2d)}
    assert counts == {1}


def test_fomaml_equals_adapting_a_copy_for_each_task():
    learner = Fomaml(spec_and_inputs({"method.learner": "fomaml"})[0], CPU)
    net, tasks = learner.build(), Tasks(images(3, 5, 2), images(3, 10))
    # Smooth layers, since rounding can tip a ReLU or a maximum one way on each side.
    for block in net.backbone.layers:
        block[2], block[3] = nn.AvgPool2d(2), nn.Tanh()
    (logits,), _ = learner(net, tasks)
    gradients = torch.autograd.grad(query_losses(logits).mean(), list(net.parameters()))

    labels, expected = torch.arange(5).repeat_interleave(2), []
    for task, (support, queries) in enumerate(zip(*tasks, strict=True)):
        own, support = copy.deepcopy(net), support.flatten(0, 1)
        optimiser = torch.optim.SGD(own.parameters(), 0.01)
        for _ in range(5):
            F.cross_entropy(own.head(own.backbone(support)), labels).backward()
            optimiser.step()
            optimiser.zero_grad()
        scores = own(torch.cat([support, queries])[None], 10)[0, 10:]
        torch.testing.assert_close(logits[task], scores, atol=1e-4, rtol=1e-4)
        expected.append(
            torch.autograd.grad(F.cross_entropy(scores, labels), list(own.parameters()))
        )
    for gradient, *each in zip(gradients, *expected, strict=True):
        torch.testing.assert_close(gradient, torch.stack(each).mean(0), atol=1e-4, rtol=1e-3)


def test_fomaml_normalises_a_query_as_it_did_the_support():
    net, support = Fomaml(spec_and_inputs()[0], CPU).build(), images(1, 5)
    as_queries = net(torch.cat([support, support[:, :2]], 1), 5)[:, 5:]
    torch.testing.assert_close(as_queries, net(support)[:, :2], atol=1e-4, rtol=1e-4)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8), st.integers(0, 99))
def test_episodes_repeat_no_class_or_image_and_skip_small_classes(extra_sizes, seed):
    random, sizes = np.random.default_rng(seed), [4, 5, 9, *extra_sizes]
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    for rows in Sampler(labels).episodes(random, (5,), 3, 4):
        assert len(set(rows.ravel())) == 12
        assert (labels[rows] == labels[rows[:, :1]]).all()
        assert len(set(labels[rows[:, 0]])) == 3


def test_every_ordered_choice_is_equally_likely():
    picks = distinct(np.random.default_rng(0), np.full(24_000, 4), 2)
    _, counts = np.unique(picks, axis=0, return_counts=True)
    assert counts.tolist() == pytest.approx([2000] * 12, rel=0.1)


def test_views_equal_torchvisions():
    image = images(1)
    view = make_views(image, torch.tensor([[-1, 0, 0, 0, 1, 0, 1.3, 0.7, 1.2]]))
    expected = vision.hflip(image.permute(0, 3, 1, 2) / 255)
    expected = vision.adjust_contrast(vision.adjust_brightness(expected, 1.3), 0.7)
    expected = vision.adjust_saturation(expected, 1.2)
    torch.testing.assert_close(view.permute(0, 3, 1, 2) / 255, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("flip", [False, True])
def test_drawn_crops_lie_inside_the_image(flip):
    numbers = draw_views(np.random.default_rng(0), (4000,), Views(flip=flip))
    width, _, x, _, height, y, _, _, saturation = numbers.T
    assert (abs(width) * height).min() == pytest.approx(0.5, abs=0.01)
    assert max((abs(x) + abs(width)).max(), (abs(y) + height).max()) <= 1 + 1e-6
    assert (width < 0).mean() == pytest.approx(0.5 * flip, abs=0.03)
    assert (saturation == 0).mean() == pytest.approx(0.2, abs=0.03)


def test_characters_are_never_mirrored():
    assert spec_and_inputs()[0].views.flip is False
