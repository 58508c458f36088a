"""The installed command, with real workers."""

import json
import os
import pty
import signal
import subprocess

import pytest
from builders import COMMAND, dialtui, experiment, set_arguments, wait_until, write_dataset
from faults import workers_of
from run_builders import ENDLESS, training_run

from dialtui.data.library import Library
from dialtui.runs import history
from dialtui.runs.events import EventReader
from dialtui.runs.folder import Run, stored_runs
from dialtui.runs.planning import make_plan


def test_quickstart_as_json_from_a_folder_with_modules_of_its_own(tmp_path):
    for name in ("engine.py", "presets.py", "random.py"):
        (tmp_path / name).write_text("raise SystemExit('imported the wrong module')")
    arguments = ["--preset", "quickstart", "--headless", "--json", *set_arguments()]
    first = dialtui(*arguments, cwd=tmp_path)
    assert first.returncode == 0, first.stderr
    (run,) = json.loads(first.stdout)["runs"]
    assert (run["status"], run["dir"]) == ("done", str(Run(run["id"]).path))
    assert run["spec"]["method"]["name"] == "dial"
    assert run["metrics"]["steps"] == 6
    assert run["metrics"]["noisy_labels"] == 72 * 12
    for shots in (1, 5):
        assert {f"{k}_{shots}shot" for k in ("accuracy", "ci95", "val_accuracy")} < {
            *run["metrics"]
        }
    assert "Injected noise: 864" in first.stderr
    assert "\x1b" not in first.stderr

    assert dialtui(*arguments).stdout == first.stdout  # train_seconds too: nothing ran again
    assert json.loads(dialtui("runs", "--json").stdout)["runs"] == [run]


def test_a_failed_run_does_not_stop_a_sweep_and_the_table_says_so():
    ended = dialtui("--headless", *set_arguments(), "--sweep", "train.lr=1e30,0.001")
    assert ended.returncode == 1
    assert "Diverged at step" in ended.stderr
    _, _, _, failed, done, *_ = ended.stdout.splitlines()
    assert failed.endswith("0/1")
    assert "±" in done


def test_a_terminal_gets_a_bar_with_time_left():
    reader, writer = pty.openpty()
    command = [*COMMAND, "--headless", *set_arguments(ENDLESS)]
    environment = os.environ | {"TERM": "xterm-256color", "LANG": "C.UTF-8"}
    with subprocess.Popen(
        command, stderr=writer, stdout=subprocess.DEVNULL, env=environment
    ) as front:
        os.close(writer)
        seen = b""
        while b" left" not in seen:
            seen += os.read(reader, 4096)
        front.terminate()
    assert "━" in seen.decode(errors="ignore")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_checkpoints_and_exits_130(number):
    command = [*COMMAND, "--json", *set_arguments(ENDLESS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as front:
        run = training_run()
        front.send_signal(number)
        assert json.load(front.stdout)["runs"][0]["status"] == "stopped"
    assert front.returncode == 130
    assert run.checkpoint_path.exists()
    wait_until(lambda: not workers_of(run))


def test_a_killed_worker_shows_as_interrupted_and_resumes_exactly(monkeypatch, tmp_path):
    arguments = set_arguments({"train.steps": 600, "noise.ratio": 0.2})
    launched = dialtui("--detach", *arguments).stdout.strip()
    run = training_run()
    assert dialtui("stop", run.id[:6]).returncode == 0
    stopped = run.status()
    assert stopped.state == "stopped"

    dialtui("resume", launched, "--detach")
    training_run(stopped.step + 1)
    workers_of(run)[0].kill()
    wait_until(lambda: run.status().state == "interrupted")
    resumed = json.loads(dialtui("--json", *arguments).stdout)["runs"][0]["metrics"]
    events = EventReader(run.events_path)
    events.poll()
    assert list(events.series["loss/total"].steps) == list(range(1, 601))

    monkeypatch.setenv("DIALTUI_HOME", str(tmp_path / "other"))
    unbroken = json.loads(dialtui("--json", *arguments).stdout)["runs"][0]["metrics"]
    assert resumed | {"train_seconds": 0} == unbroken | {"train_seconds": 0}


def test_a_dry_run_lists_the_runs_and_stores_none():
    listed = dialtui(
        "--preset", "quickstart", "--sweep", "method.gamma=0.1,0.3", "--dry-run", "--json"
    )
    runs = json.loads(listed.stdout)["runs"]
    assert [run["spec"]["method"]["gamma"] for run in runs] == [0.1, 0.3]
    assert all(run["id"] and "metrics" not in run for run in runs)
    assert (listed.returncode, stored_runs()) == (0, [])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--set", "method.gama=0.1"], "did you mean method.gamma?"),
        (["--set", "method.gamma=1.5"], "below 1"),
        (["--set", "data.primary=./nowhere"], "/nowhere; check the path"),
        (["--set", "data.auxiliary=./nowhere"], "/nowhere; check the path"),
        (["--set", "data.primary=few"], "4 test classes, too few for a 5-way episode; add classes"),
        (["--sweep", "episode.ways=5,99"], "72 train classes, too few for a 99-way episode"),
        (["--set", "eval.queries=60"], "add images, or lower eval.queries"),
        (["--preset", "quikstart"], "such as quickstart"),
        (["--device", "gpu"], "give auto, cpu, cuda"),
        (["--device", "cuda:99"], "cuda:99"),
        (["--cluster", "local"], "give Ray's HOST:PORT"),
        (["--cluster", "auto", "--device", "cuda:1"], "Ray picks the GPUs"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_bad_input_is_one_sentence_and_starts_nothing(arguments, words, tmp_path):
    write_dataset(tmp_path / "few", classes=(5, 5, 4))
    refused = dialtui("--headless", *set_arguments(), *arguments, cwd=tmp_path)
    (line,) = [line for line in refused.stderr.splitlines() if not line.startswith("Preparing")]
    assert words in line
    assert (refused.returncode, refused.stdout, stored_runs()) == (2, "", [])


def test_a_run_of_a_newer_format_is_refused_untouched():
    plan = make_plan(experiment(), Library())
    history.record(plan)
    (run,) = plan.runs
    run.path.mkdir(parents=True)
    run.spec_path.write_text('{"format": 99}')
    commands = (
        ["--headless", *set_arguments()],
        ["resume", plan.id],
        ["rm", plan.id],
        ["rm", run.id],
    )
    for command in commands:
        refused = dialtui(*command)
        assert (refused.returncode, os.listdir(run.path)) == (2, ["spec.json"])
        assert "upgrade dialtui" in refused.stderr
    assert run.spec_path.read_text() == '{"format": 99}'


def test_headless_use_loads_neither_torch_nor_textual():
    profiled = dialtui("--dry-run", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in profiled.stderr.splitlines()}
    assert "pydantic" in modules
    assert not modules & {"torch", "textual"}
