"""From folders to CSV and HTML, with a tiny local timm model and tiny runs."""

import csv
import json
import os
import re
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from builders import dialtui, picture, set_arguments, write_class, write_dataset

from dialtui.data.images import Images
from dialtui.data.pack import no_progress
from dialtui.data.walk import signature
from dialtui.engine.fewshot.trained import TrainedFeatures
from dialtui.engine.hardware import Hardware
from dialtui.engine.pretrained import Pretrained
from dialtui.errors import InputError
from dialtui.headless import model_commands
from dialtui.models import extractor
from dialtui.models.audit import Audit
from dialtui.models.classes import predict_classes
from dialtui.models.collection import open_collection, paths_of
from dialtui.models.outputs import write_output
from dialtui.models.queries import open_queries
from dialtui.models.review import Review
from dialtui.runs.folder import Run

HOSTILE = "=<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    import timm

    torch.manual_seed(0)
    shape = {"embed_dim": 24, "depth": 1, "img_size": 32}
    net = timm.create_model("vit_tiny_patch16_224", **shape)
    net.pretrained_cfg["input_size"] = (3, 32, 32)
    folder = tmp_path_factory.mktemp("model")
    timm.models.save_for_hf(net, folder, model_args=shape, safe_serialization=True)
    return folder


@pytest.fixture
def photos(tmp_path):
    """Classes of any size in any split, and a robin among the wrens."""
    root = tmp_path / "photos"
    for place, size in {"train/robin": 8, "test/robin": 2, "train/wren": 8, "test/owl": 1}.items():
        write_class(root / place, size)
    write_class(root / "train" / HOSTILE, 6)
    picture("robin", 99).save(root / "train/wren/stray.png")
    (root / "train/wren/broken.png").write_text("no image")
    return root


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_audit_then_predict_with_one_reading_of_the_images(
    photos, tiny_model, tmp_path, monkeypatch, capsys
):
    model, table, page = f"timm:{tiny_model}", tmp_path / "a.csv", tmp_path / "a.html"
    before = signature([photos])
    done = dialtui("audit", model, "--data", "photos", "--csv", table, "--html", page, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "of 26 labels in 4 classes" in done.stdout and "broken.png" in done.stderr
    rows = rows_of(table)
    assert list(rows[0]) == ["path", "label", "suggested", "score"] and len(rows) == 26
    assert list(rows[0].values())[:3] == [str(photos / "train/wren/stray.png"), "wren", "robin"]
    scores = [float(row["score"]) for row in rows]
    assert scores == sorted(scores, reverse=True) and scores[0] > 0.5
    assert f"'{HOSTILE}" in {row["label"] for row in rows}
    html = page.read_text()
    assert HOSTILE not in html and "=&lt;img src=x" in html
    assert {source[:11] for source in re.findall(r'src="([^"]*)', html)} == {"data:image/"}
    assert signature([photos]) == before

    monkeypatch.setattr(extractor, "module_command", None)  # the features must be in the cache
    model_commands.predict(model, table, photos / "test", None, "auto")
    said = capsys.readouterr()
    named = list(csv.DictReader(said.out.splitlines()))
    assert [row["label"] for row in named] == ["owl", "robin", "robin"]
    assert list(named[0]) == ["path", "label", "confidence"] and "stray.png" in said.err
    with pytest.raises(InputError, match="is an input"):
        model_commands.audit(model, str(photos), photos / "train/wren/0.png", None, "auto")


def test_copies_of_a_wrong_label_do_not_vouch_for_each_other(photos):
    class Colours(extractor.Extractor):
        def features(self, images, progress, typical=None):
            pixels = images.pixels(np.arange(len(images))).reshape(len(images), -1)
            return pixels.astype(np.float32)

    def opinions():
        model = Colours("colours", Path(), 16)
        data = open_collection(str(photos), model, no_progress)
        scores = {path: score for path, *_, score in Audit.of(data, model, no_progress).rows()}
        return scores, predict_classes(model, data, data.images[np.arange(9)], no_progress).rows

    stray = photos / "train/wren/stray.png"
    scores, named = opinions()
    copies = [str(shutil.copy(stray, stray.with_stem(f"stray{n}"))) for n in range(6)]
    assert scores[str(stray)] > 0.5
    assert opinions() == (scores | dict.fromkeys(copies, scores[str(stray)]), named)


def test_an_output_goes_through_a_link(tmp_path):
    (tmp_path / "latest.csv").symlink_to("monday.csv")
    write_output(tmp_path / "latest.csv", "new")
    assert (tmp_path / "latest.csv").is_symlink() and (tmp_path / "monday.csv").read_text() == "new"


def test_an_unknown_kind_of_escape_is_refused(photos):
    (photos / "list.csv").write_text("path,escaped\ntest/owl/0.png,base64\n")
    with pytest.raises(InputError, match=r"Line 2 .* 'base64' under `escaped`"):
        open_queries(photos / "list.csv", 16, no_progress)


def test_queries_are_a_folder_at_any_depth_a_list_or_one_image(photos):
    def asked(path):
        pack = open_queries(path, 16, no_progress)
        return paths_of(Images.of(pack, pack.classes))

    one = photos / "test/owl/0.png"
    (photos / "list.csv").write_text("path,label\ntest/owl/0.png,\n")
    shutil.copy(one, photos / "loose.png")
    assert asked(one) == asked(photos / "list.csv") == [str(one)]
    assert len(asked(photos)) == 27


def test_a_pretrained_model_takes_any_side(tiny_model):
    net = Pretrained(str(tiny_model), 50)
    features = net(torch.randint(256, (2, 50, 50, 3), dtype=torch.uint8))
    assert (net.side, net.width, features.shape) == (48, 24, (2, 24))


def test_a_run_audits_its_noise_and_gives_features_without_its_images(tmp_path, capsys):
    data = write_dataset(tmp_path / "data", images=10)
    settings = {"data.primary": str(data), "method.name": "dial", "method.learner": "fomaml"}
    noise = '--set=noise=[{classes="all",ratio=0.2}]'
    done = dialtui(*set_arguments(settings | {"eval.shots": [1]}), noise, "--json")
    run = Run(json.loads(done.stdout)["runs"][0]["id"])
    found = model_commands.audit(run.id, None, None, None, "cpu")
    assert "The run's noise changed 12 (20.0%)" in capsys.readouterr().out
    assert {Path(file).parent.parent.name for file, *_ in found.collection.held_out} == {
        "val",
        "test",
    }

    images = torch.from_numpy(found.collection.images.pixels(np.arange(60)))
    shutil.rmtree(data)
    features = TrainedFeatures(run, Hardware(torch.device("cpu"), "float32", 1), images[::3])
    assert torch.allclose(features(images[:1]), features(images)[:1], atol=1e-4)


def test_a_run_with_a_pretrained_backbone_outliers_and_a_file_of_labels(tiny_model, tmp_path):
    data, labels = write_dataset(tmp_path / "data"), tmp_path / "labels.csv"
    labels.write_text("path,label\ntrain/train0/0.png,train1\n")
    bands = [
        f'{{classes="1",kind="file",source="{labels}"}}',
        '{classes="3",kind="outlier",count=2,source="val"}',
    ]
    settings = {"data.primary": str(data), "method.backbone": f"timm:{tiny_model}"}
    settings |= {"method.name": "plain", "eval.shots": [1]}
    done = dialtui(*set_arguments(settings), f"--set=noise=[{','.join(bands)}]", "--json")
    assert done.returncode == 0, done.stderr
    run = Run(json.loads(done.stdout)["runs"][0]["id"])
    with pytest.raises(InputError, match="is an input"):
        model_commands.audit(run.id, None, labels, None, "cpu")
    Review(model_commands.audit(run.id, None, None, None, "cpu")).export(tmp_path / "out.csv")
    paths = [row["path"] for row in rows_of(tmp_path / "out.csv")]
    assert len(set(paths)) == len(paths) == 16 * 8 - 2

    with safetensors.safe_open(run.checkpoint_path, "pt") as file:
        metadata = file.metadata()
    safetensors.torch.save_file({"last/old": torch.zeros(1)}, run.checkpoint_path, metadata)
    with pytest.raises(InputError, match="do not fit this version"):
        TrainedFeatures(run, Hardware(torch.device("cpu"), "float32", 1), torch.zeros(0))


@pytest.mark.parametrize(
    ("model", "data", "words"),
    [
        (None, None, "Say what to audit"),
        ("timm:/no/such/model", "photos", "There is no model at"),
        ("photos", None, "images go after --data"),
        ("resnet18", "photos", "a run's id or timm:NAME"),
        ("abc", "photos", "No run or experiment"),
        ("tiny", "photos/train/robin", "0 classes with images"),
        ("tiny", "./nowhere", "There is no folder or file"),
    ],
)
def test_bad_input_is_refused(model, data, words, photos, tiny_model, monkeypatch):
    monkeypatch.chdir(photos.parent)
    model = f"timm:{tiny_model}" if model == "tiny" else model
    with pytest.raises(InputError, match=words):
        model_commands.audit(model, data, None, None, "auto")


def test_a_hub_that_does_not_answer_is_reported(photos, tmp_path):
    with socket.socket() as hub:  # bound, so that it is ours, and not listening
        hub.bind(("127.0.0.1", 0))
        places = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "NO_PROXY": "127.0.0.1",
        }
        places["HF_HUB_CACHE"] = str(tmp_path / "hub")
        done = dialtui("audit", "--data", photos, env=os.environ | places)
    assert done.returncode == 2 and "is not on this machine" in done.stderr
