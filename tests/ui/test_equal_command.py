import json
import shlex
import subprocess
from pathlib import Path

import pytest
from builders import COMMAND

from dialtui.data.library import Library
from dialtui.runs.identity import run_id
from dialtui.runs.planning import make_plan
from dialtui.spec.assignments import apply_assignments
from dialtui.spec.command_line import command_line
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset, save_preset, shipped_presets
from dialtui.ui.compose.bands import with_new_band
from dialtui.ui.compose.draft import Draft
from dialtui.ui.compose.sections import BAND_FIELDS, COMMON, other_sections

SECTIONS = [
    fields for mode in COMMON for fields in {**COMMON[mode], **other_sections(mode)}.values()
]
FORM = {field.key: field for fields in (*SECTIONS, BAND_FIELDS) for field in fields}
REGRESSION_EDITS = [
    {},
    {"seed": "3", "tasks.noisy_share": "0.1, 0.5", "model.name": "cnp, tnp", "train.steps": ""},
    {"tasks.file": "/data/my series.csv", "curriculum.order": "random", "tasks.noise": "0.3"},
]
EDITS = [
    {},
    {"seed": "3", "method.gamma": "0.1, 0.3", "eval.shots": "[1, 2]", "train.lr": "1e-5"},
    {"seed": "", "data.auxiliary": '["val", "train"]', "method.augment": "true"},
    {"seed": "1", "data.primary": "glyphs", "noise.classes": "1-3,5", "noise.ratio": "0.4"},
]


def edited(preset, edits):
    """Through the form's own fields."""
    draft = Draft(load_preset(preset))
    for key, text in edits.items():
        if not FORM[key].is_shown(draft):
            draft.change(with_new_band(draft.experiment, []))
        FORM[key].write(draft, FORM[key].parse(text))
    return draft.experiment


def read_back(command):
    words = shlex.split(command)

    def given(option):
        return [words[n + 1] for n, word in enumerate(words) if word == option]

    base = load_preset(*given("--preset")) if given("--preset") else Experiment()
    return apply_assignments(base, given("--set"), given("--sweep"))


def ids(experiment):
    """The benchmarks are not here, so the settings that choose the inputs stand in for them."""
    specs = [cell.spec for cell in experiment.cells()]
    return sorted(run_id(spec, {"inputs": repr((spec.data, spec.noise))}) for spec in specs)


def ids_from_a_shell(command):
    done = subprocess.run(
        ["sh", "-c", f'PATH="{Path(COMMAND[0]).parent}:$PATH"; {command} --dry-run --json'],
        capture_output=True,
        check=True,
    )
    return {run["id"] for run in json.loads(done.stdout)["runs"]}


@pytest.mark.parametrize("preset", shipped_presets())
def test_every_preset_with_edits_is_its_command(preset):
    is_regression = Draft(load_preset(preset)).mode == "regression"
    for edits in REGRESSION_EDITS if is_regression else EDITS:
        experiment = edited(preset, edits)
        command = command_line(experiment)
        assert command.startswith(f"dialtui --preset {preset} ")
        assert ids(read_back(command)) == ids(experiment)


def test_only_the_changes_are_named():
    command = command_line(edited("quickstart", {"noise.ratio": "0.4", "seed": "0, 1"}))
    assert (
        command == "dialtui --preset quickstart --set noise.1.ratio=0.4 --sweep seed=0,1 --headless"
    )


def test_a_shell_launches_the_runs_that_the_form_would():
    experiment = edited("fig4", EDITS[3] | {"method.alpha1": "0.2, 1"})
    experiment = experiment.set("noise", [{"classes": "1-3,5", "count": 2}])
    launched = {run.id for run in make_plan(experiment, Library()).runs}
    assert ids_from_a_shell(command_line(experiment)) == launched and len(launched) == 2


def test_groups_of_ones_own_come_from_their_file_or_are_piped_in(tmp_path):
    groups = [{"name": "it's $HOME", "seed": 1}, {"name": "b", "seed": 2}]
    experiment = Experiment.from_document({"sweep": {"arm": groups}}, "mine", tmp_path)
    launched = {run.id for run in make_plan(experiment, Library()).runs}
    assert ids_from_a_shell(command_line(experiment)) == launched

    file = tmp_path / "my file.toml"
    save_preset(experiment, file)
    assert command_line(experiment, str(file)) == f"dialtui --preset '{file}' --headless"
