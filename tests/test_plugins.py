"""Plug-ins, pretrained backbones and the Python API, through real workers."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from builders import TINY, dialtui, set_arguments, write_dataset
from engine_builders import batch_of, mode_of

from dialtui import api
from dialtui.data.library import Library
from dialtui.engine.plugin_checks import CheckedStep
from dialtui.errors import InputError
from dialtui.report.protocol import Protocol
from dialtui.runs.folder import Run
from dialtui.runs.planning import make_plan
from dialtui.runs.titles import method_title
from dialtui.spec import settings
from dialtui.spec.experiment import Experiment
from dialtui.spec.named_plugins import stale_copies
from dialtui.spec.plugin_choice import offer_plugins, with_plugins
from dialtui.spec.plugins import add_plugin
from dialtui.spec.preset_files import load_preset
from dialtui.ui.compose.sections import other_sections

DOCS = Path(__file__).parent.parent / "docs"
EXAMPLE = DOCS / "examples" / "gce.py"
METHOD, VARIANT, BACKBONE, NOTEBOOK = re.findall(
    r"```python\n(.*?)```", (DOCS / "extending.md").read_text(), re.S
)


@pytest.fixture(autouse=True)
def without_leftovers():
    before = dict(settings.FIELDS)
    yield
    settings.FIELDS.clear()
    settings.FIELDS.update(before)


def test_the_manual_shows_the_example_which_is_short():
    assert EXAMPLE.read_text().endswith(METHOD) and EXAMPLE.read_text().count("\n") < 30


def test_a_plugin_is_swept_beside_a_built_in_method_and_outlives_its_file(tmp_path):
    plugin = tmp_path / "engine.py"
    plugin.write_text(METHOD)
    sweeps = ["--sweep=method.name=plain,GCE", "--sweep=method.q=0.001,0.7", *set_arguments()]
    document = json.loads(dialtui("--plugin", plugin, *sweeps, "--json").stdout)
    plain, same, gentle, usual = document["runs"]
    alone = json.loads(
        dialtui("--set=method.name=plain", *set_arguments(), "--dry-run", "--json").stdout
    )
    assert plain["id"] == same["id"] == alone["runs"][0]["id"]
    assert usual["status"] == "done" and usual["spec"]["method"]["q"] == 0.7

    plugin.unlink()
    assert "GCE, q=0.7" in dialtui("report", document["experiment"]).stdout
    first = [
        api.load(run["id"]).runs[0].curves()["loss/total"][1][0] for run in (plain, gentle, usual)
    ]
    assert first[1] == pytest.approx(first[0], rel=0.01) and first[2] < 1 / 0.7 < first[0]


def test_a_plugins_settings_are_checked_and_in_the_form_and_its_source_is_in_the_id(tmp_path):
    def id_with(source, **changes):
        (tmp_path / "mine.py").write_text(source)
        experiment = Experiment(settings=TINY).set(
            "method.plugins", [add_plugin(tmp_path / "mine.py").digest]
        )
        for key, value in ({"name": "gce"} | changes).items():
            experiment = experiment.set(f"method.{key}", value)
        return make_plan(experiment, Library()).runs[0].id

    assert id_with(METHOD) == id_with(METHOD, q=0.7) != id_with(METHOD + "# edited\n")
    reader = METHOD.replace("self.settings.q", "self.settings.gamma")
    assert id_with(METHOD) == id_with(METHOD, gamma=0.1) and id_with(reader) != id_with(
        reader, gamma=0.1
    )
    with pytest.raises(InputError, match=r"method.q cannot be 2; .* above 0 and at most 1"):
        id_with(METHOD, q=2)
    with pytest.raises(InputError, match="did you mean gce"):
        id_with(METHOD, name="gcee")
    fields = {field.key: field for field in other_sections("fewshot")["More: method"]}
    assert "absolute error" in fields["method.q"].help
    assert "gce" in type(fields["method.q"])("method.name", "").choices


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("gt=0,", "multiple_of=0.1,", "the form cannot check q's multipleOf"),
        ("Field(0.7", "Feld(0.7", "line 5: NameError"),
        ("q: float", "gamma: float", "the setting gamma is taken"),
        ('@method("gce"', '@method("dial"', "the name dial is taken"),
    ],
)
def test_a_faulty_plugin_is_refused_with_its_cause(old, new, words, tmp_path):
    (tmp_path / "mine.py").write_text(METHOD.replace(old, new))
    with pytest.raises(InputError, match=f"mine.py: {words}"):
        add_plugin(tmp_path / "mine.py")


def test_a_preset_with_a_report_table_compares_a_plugin_with_its_baseline(tmp_path):
    (tmp_path / "gce.py").write_text(METHOD)
    (tmp_path / "variant.py").write_text(VARIANT)
    (tmp_path / "compare.toml").write_text(
        '[sweep]\n"method.name" = ["gce", "soft-dial", "dial"]\n'
        '[report]\nbaseline = { "method.name" = "dial" }'
    )
    plugins = [f"--plugin={tmp_path / name}" for name in ("gce.py", "variant.py")]
    ended = dialtui("--preset", tmp_path / "compare.toml", *plugins, *set_arguments(), "--headless")
    assert ended.returncode == 0 and "Δ is the gain on DIAL, paired by seed." in ended.stdout
    assert dialtui("report", "compare").stdout == ended.stdout
    _, soft, hard = (run.curves() for run in api.load("compare").runs)
    assert soft["loss/primary"][1][0] > hard["loss/primary"][1][0] and "highest loss" in soft

    shipped = load_preset("table1-mini").set("method.plugins", offer_plugins([tmp_path / "gce.py"]))
    assert Protocol(shipped.sweep("method.name", ["gce"])).changes({"method.name": "gce"}) == {}


def test_a_named_plugin_replaces_only_its_own_earlier_draft(tmp_path):
    sources = {"old": METHOD, "other": BACKBONE, "new": METHOD + "# edited"}
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    old, other, new = offer_plugins(tmp_path / name for name in sources)
    saved = Experiment().set("method.plugins", [old, other])
    assert with_plugins(saved, [new]).settings["method.plugins"] == [new, other]
    assert "stored copy of gce, patches" in stale_copies(saved)[0]


@pytest.mark.parametrize(
    ("slip", "words"),
    [
        (lambda outputs: None, 'dict that holds "loss/total"'),
        (lambda outputs: outputs | {"mine": 0.5}, '"mine" is a float'),
        (lambda outputs: outputs | {"mine": torch.ones(5)}, r'"mine" is of shape \[5\]'),
    ],
)
def test_a_step_that_returns_the_wrong_thing_is_named(slip, words):
    method = mode_of({"method.name": "plain"}).build()
    with pytest.raises(InputError, match=words):
        CheckedStep(method, lambda batch: slip(method.step(batch)))(batch_of(method))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('self.optimiser.descend(loss, batch["lr"])', "pass", "changes no weight"),
        ("query_losses(logits), ", 'batch["labels"], ', "Line 13 of the plug-in: KeyError"),
    ],
)
def test_a_faulty_step_fails_its_run_with_the_cause(old, new, words, tmp_path):
    (tmp_path / "mine.py").write_text(METHOD.replace(old, new))
    (run,) = api.run(set=TINY | {"method.name": "gce"}, plugins=str(tmp_path / "mine.py")).runs
    assert run.status == "failed" and words in Run(run.id).status().message


def test_a_preset_cannot_run_a_file(tmp_path):
    with pytest.raises(InputError, match="name its file with --plugin"):
        Experiment().set("method.plugins", [str(EXAMPLE)]).cells()


def test_from_python_a_backbone_is_trained_and_its_model_classifies(tmp_path):
    (tmp_path / "mine.py").write_text(BACKBONE)
    changes = TINY | {
        "data.primary": write_dataset(tmp_path / "colours"),
        "method.backbone": "patches",
    }
    results = api.run(set=changes, sweep={"seed": np.arange(1)}, plugins=[tmp_path / "mine.py"])
    (run,) = api.load(results.id[:8]).runs
    assert run.status == "done" and f"{run.metrics['accuracy_1shot']:.2f}" in repr(results)
    assert results.records()[0]["mean"] == run.metrics["accuracy_1shot"]
    colours = np.eye(3)[:, None, None] * np.full((16, 16, 1), 255)
    model = run.model()
    assert model(colours[:, None], colours[::-1] * 0.9).argmax(1).tolist() == [2, 1, 0]
    assert model.features(colours).shape == (3, 32 * 16)
    with pytest.raises(InputError, match=r"\[n, 16, 16, 3\]"):
        model.features(colours[:, :8])


@pytest.mark.parametrize("frozen", [True, False])
def test_a_pretrained_backbone_starts_as_timms_model_and_is_marked(frozen, tmp_path):
    torch.manual_seed(0)
    original = timm.create_model("test_resnet", num_classes=0).eval()
    timm.models._hub.save_for_hf(original, tmp_path, safe_serialization=True)
    changes = {
        "method.name": "plain",
        "method.backbone": f"timm:{tmp_path}",
        "method.frozen": frozen,
    }
    changes |= {
        "data.primary": str(write_dataset(tmp_path / "colours", side=112)),
        "data.image_size": 112,
    }
    method = mode_of(changes | {"episode.tasks": 1, "episode.queries": 1}).build()
    batch, config = batch_of(method), original.pretrained_cfg
    images = batch["primary"][0, 0]
    normal = (images / 255 - torch.tensor(config["mean"])) / torch.tensor(config["std"])
    before = method.predictor().features(images)
    torch.testing.assert_close(before, original(normal.permute(0, 3, 1, 2)), atol=1e-4, rtol=1e-4)
    method.step(batch)
    assert not torch.equal(method.predictor().features(images), before)
    assert any("conv1" in name for name in method.state_dict()) != frozen
    assert method_title(method.spec) == "ProtoNet (pretrained)"

    def id_now():
        return make_plan(Experiment(settings=TINY | changes), Library()).runs[0].id

    first = id_now()
    timm.models._hub.save_for_hf(
        timm.create_model("test_resnet"), tmp_path, safe_serialization=True
    )
    assert id_now() != first
