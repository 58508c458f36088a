"""The installed command, with real workers."""

import json
import os
import pty
import signal
import subprocess
from dataclasses import replace

import psutil
import pytest
from builders import COMMAND, dialtui, set_arguments, wait_until, write_dataset

from dialtui.runs import control
from dialtui.runs.events import EventReader
from dialtui.runs.folder import Run, stored_runs
from dialtui.runs.tickets import waiting_here

ENDLESS = {"train.steps": 1_000_000}


def workers(run):
    listed = psutil.process_iter(["cmdline"])
    return [p for p in listed if {"dialtui.engine.worker", run.id} <= set(p.info["cmdline"] or ())]


def training_run(step=1):
    return wait_until(lambda: next((r for r in stored_runs() if r.status().step >= step), None))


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
    wait_until(lambda: not workers(run))


def test_a_killed_worker_shows_as_interrupted_and_resumes_exactly(monkeypatch, tmp_path):
    arguments = set_arguments({"train.steps": 600, "noise.ratio": 0.2})
    experiment = dialtui("--detach", *arguments).stdout.strip()
    run = training_run()
    assert dialtui("stop", run.id[:6]).returncode == 0
    stopped = run.status()
    assert stopped.state == "stopped"

    dialtui("resume", experiment, "--detach")
    training_run(stopped.step + 1)
    workers(run)[0].kill()
    wait_until(lambda: run.status().state == "interrupted")
    resumed = json.loads(dialtui("--json", *arguments).stdout)["runs"][0]["metrics"]
    events = EventReader(run.events_path)
    events.poll()
    assert list(events.series["loss/total"].steps) == list(range(1, 601))

    monkeypatch.setenv("DIALTUI_HOME", str(tmp_path / "other"))
    unbroken = json.loads(dialtui("--json", *arguments).stdout)["runs"][0]["metrics"]
    assert resumed | {"train_seconds": 0} == unbroken | {"train_seconds": 0}


def test_runs_queue_for_one_device_and_never_start_twice():
    arguments = ["--detach", *set_arguments(ENDLESS), "--sweep", "seed=0,1"]
    fronts = [subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.PIPE) for _ in range(2)]
    (experiment,) = {front.communicate()[0].decode().strip() for front in fronts}
    first = training_run()
    assert sorted(run.status().state for run in stored_runs()) == ["queued", "running"]
    assert len(workers(first)) == 1
    dialtui("stop", experiment)
    assert [run.status().state for run in stored_runs()] == ["stopped", "stopped"]


def test_after_a_crash_of_the_queue_nothing_starts_unasked(tmp_path):
    (tmp_path / "gone").mkdir()
    dialtui("--detach", *set_arguments(ENDLESS), "--sweep", "seed=1,2", cwd=tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    (worker,) = workers(training_run())
    for process in (worker.parent(), worker):
        process.kill()
    old = stored_runs()
    wait_until(lambda: [run.status().state for run in old] == ["interrupted"] * 2)
    assert dialtui("--headless", *set_arguments()).returncode == 0
    assert [run.status().state for run in old] == ["interrupted"] * 2


def test_a_worker_that_cannot_start_fails_its_run_alone():
    dialtui("--detach", *set_arguments(ENDLESS), "--sweep", "seed=1,2,3")
    first = training_run()
    broken, last = waiting_here()
    replace(broken, python="/no/python").write()
    control.stop([first])
    wait_until(lambda: Run(last.run).status().state == "running")
    assert Run(broken.run).status().state == "failed"
    assert "/no/python" in Run(broken.run).status().message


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
    (listed,) = json.loads(dialtui("--dry-run", "--json").stdout)["runs"]
    run = Run(listed["id"])
    run.path.mkdir(parents=True)
    run.spec_path.write_text('{"format": 99}')
    refused = dialtui("--headless")
    assert (refused.returncode, os.listdir(run.path)) == (2, ["spec.json"])
    assert "upgrade dialtui" in refused.stderr


def test_headless_use_loads_neither_torch_nor_textual():
    profiled = dialtui("--dry-run", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    modules = {line.rpartition("|")[2].strip() for line in profiled.stderr.splitlines()}
    assert "pydantic" in modules
    assert not modules & {"torch", "textual"}
