"""What can befall runs, done to real ones."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time
from dataclasses import asdict, replace

import pytest
from builders import COMMAND, dialtui, experiment, set_arguments, wait_until
from faults import Storm, processes, workers_of
from run_builders import ENDLESS, REGRESSION, launched, namespace, states, training_run

from dialtui import atomic
from dialtui.data.library import Library
from dialtui.locks import locked
from dialtui.runs import control
from dialtui.runs.folder import Run, Status, stored_runs
from dialtui.runs.placement import Placement
from dialtui.runs.planning import make_plan
from dialtui.runs.tickets import launch_lock, queue_folder, waiting_in
from dialtui.runs.workers import Worker, claim

ONE_AT_A_TIME = ["--detach", "--jobs=1", *set_arguments(ENDLESS)]


def test_a_short_storm_of_kills_loses_nothing(monkeypatch):
    monkeypatch.setenv("DIALTUI_CHECKPOINT_SECONDS", "0.1")
    storm = Storm(seed=0, seeds=1, steps=300)
    storm.blow(["front end", "dispatcher", "checkpoint", "understudy", "worker", "everything"])
    assert (storm.kills.total(), +storm.faults) == (6, {})
    assert storm.compared >= 2


def test_a_closed_terminal_leaves_the_run_going():
    ours, theirs = pty.openpty()

    def log_in():
        signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests themselves may be under nohup
        os.login_tty(theirs)

    front = subprocess.Popen([*COMMAND, "--headless", *set_arguments(ENDLESS)], preexec_fn=log_in)
    run = training_run()
    os.close(theirs)
    os.close(ours)
    assert front.wait(120) == -signal.SIGHUP
    training_run(run.status().step + 100)
    assert states() == ["running"]


def test_two_front_ends_share_one_sweep_whose_queue_outlives_its_dispatcher():
    command = [*COMMAND, *ONE_AT_A_TIME, "--sweep=seed=0,1"]
    fronts = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    (sweep,) = {front.communicate()[0].strip() for front in fronts}
    first = training_run()
    (second,) = [run for run in stored_runs() if run.id != first.id]
    (dispatcher,) = processes("dispatcher")
    dispatcher.kill()
    wait_until(
        lambda: processes("dispatcher") not in ([], [dispatcher]) and processes("understudy")
    )
    training_run(first.status().step + 200)
    assert states([first, second]) == ["running", "queued"]  # the successor counts the orphan

    (worker,) = processes("worker")
    worker.kill()
    wait_until(lambda: states([first, second]) == ["interrupted", "running"])
    assert "launch again to resume" in first.status().message
    dialtui("stop", sweep)
    assert states([second]) == ["stopped"]
    wait_until(lambda: not processes())


def test_a_death_shows_while_a_launch_holds_up_the_queue():
    dialtui("--detach", *set_arguments(ENDLESS))
    run = training_run()
    with locked(launch_lock()):
        (queue_folder() / "news").touch()
        time.sleep(0.5)  # for the dispatcher to meet the lock
        (worker,) = workers_of(run)
        worker.kill()
        wait_until(lambda: states() == ["interrupted"])


def test_runs_go_on_starting_once_the_host_has_another_name(monkeypatch):
    for module in ("folder", "workers"):
        monkeypatch.setattr(f"dialtui.runs.{module}.HOST", "its-old-name")
    (entry,) = make_plan(experiment(ENDLESS), Library()).entries
    entry.run.write_request(entry.request)
    worker = Worker(entry.run, claim(entry.run))
    worker.start("cpu", 1, os.environ)
    wait_until(lambda: entry.run.status().step or worker.process.poll() is not None)
    worker.process.terminate()
    assert worker.process.wait() == 0
    worker.settle()


def test_after_a_crash_of_the_machine_nothing_starts_unasked(tmp_path):
    (tmp_path / "gone").mkdir()
    dialtui(*ONE_AT_A_TIME, "--sweep=seed=1,2", cwd=tmp_path / "gone")
    (tmp_path / "gone").rmdir()
    training_run()
    everything = processes()
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in everything:
            process.send_signal(number)
    old = stored_runs()
    wait_until(lambda: states(old) == ["interrupted"] * 2)
    assert dialtui("--headless", *set_arguments()).returncode == 0
    assert states(old) == ["interrupted"] * 2


def test_a_single_run_goes_ahead_of_a_sweep_which_then_goes_on():
    dialtui(*ONE_AT_A_TIME, "--sweep=seed=1,2")
    swept, first = stored_runs(), training_run()
    (single,) = [Run(run["id"]) for run in launched({}, "--detach")]
    while single.status().active:
        assert all(run.status().active for run in swept)
        time.sleep(0.01)
    assert states([single]) == ["done"]
    assert first.checkpoint_path.exists()
    wait_until(lambda: states([first]) == ["running"])


def test_a_worker_that_cannot_start_fails_its_run_alone():
    dialtui(*ONE_AT_A_TIME, "--sweep=seed=1,2,3")
    first = training_run()
    broken, last = waiting_in(Placement().queue)
    replace(broken, python="/no/python").write()
    control.stop([first])
    wait_until(lambda: Run(last.run).status().state == "running")
    assert Run(broken.run).status().state == "failed"
    assert "/no/python" in Run(broken.run).status().message


def test_a_full_disk_is_named_and_the_run_resumes_once_there_is_room(dialtui_home, monkeypatch):
    monkeypatch.setenv("DIALTUI_CHECKPOINT_SECONDS", "0")
    dialtui_home.mkdir()
    script = """
        "$@" &
        until ls "$DIALTUI_HOME"/runs/*/checkpoint.safetensors >&2; do
            kill -0 $! || exit
            sleep 0.05
        done
        while kill -0 $!; do cat /dev/zero >>"$DIALTUI_HOME/filler" || sleep 0.01; done
        rm "$DIALTUI_HOME/filler"
        echo ,
        "$@"
    """
    inside = namespace("mount", 'mount -t tmpfs -o size=8m tmpfs "$DIALTUI_HOME"')
    command = [*COMMAND, "--json", *set_arguments({"train.steps": 400})]
    ended = subprocess.run([*inside, "sh", "-c", script, "-", *command], capture_output=True)
    (full,), (resumed,) = (launch["runs"] for launch in json.loads(b"[%b]" % ended.stdout))
    assert full["status"] == "failed"
    assert full["message"] == "The disk is full; free some space, then launch again to resume."
    assert (resumed["status"], resumed["metrics"]["steps"]) == ("done", 400)


@pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce the limit")
@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"method.filters": 512, "episode.tasks": 300}, "lower episode.tasks"),
        (
            REGRESSION | {"tasks.batch": 4000, "tasks.count": 4000, "model.width": 512},
            "tasks.batch",
        ),
    ],
    ids=["fewshot", "regression"],
)
def test_lack_of_memory_is_named_with_the_modes_remedy(settings, remedy):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9,) * 2)

    (run,) = launched(settings, "--device=cpu", preexec_fn=limit)
    assert run["status"] == "failed"
    assert run["message"].startswith("Out of memory; launch again with --jobs 1")
    assert remedy in run["message"]


def test_a_diverged_regression_run_says_so():
    (run,) = launched(REGRESSION | {"train.lr": 1e30})
    assert run["status"] == "failed"
    assert run["message"].startswith("Diverged at step") and "lower train.lr" in run["message"]


def test_a_process_that_takes_a_dead_workers_id_is_not_taken_for_it():
    script = """
        test $$ = 1
        "$@" >&2
        until worker=$(pgrep -f 'engine[.]worker'); do sleep 0.05; done
        all=$(pgrep -f 'dialtui[.]')
        kill -STOP $all
        kill -KILL $all
        grep -q '"running"' "$DIALTUI_HOME"/runs/*/status.json
        while pgrep -f 'dialtui[.]' >&2 || kill -0 $worker; do sleep 0.05; done
        echo $((worker - 1)) >/proc/sys/kernel/ns_last_pid
        sleep 600 &
        test $! = $worker
        "$1" runs --json
        "$1" stop $(ls "$DIALTUI_HOME/runs")
        kill -0 $worker
    """
    needs = "command -v pgrep >&2; echo 99 >/proc/sys/kernel/ns_last_pid"
    inside = namespace("pid", needs, "--fork", "--mount-proc", "--kill-child")
    command = [*COMMAND, "--detach", *set_arguments(ENDLESS)]
    ended = subprocess.run(
        [*inside, "sh", "-ec", script, "-", *command], capture_output=True, timeout=300
    )
    assert ended.returncode == 0, ended.stderr
    assert [run["status"] for run in json.loads(ended.stdout)["runs"]] == ["interrupted"]


def test_another_hosts_run_is_judged_by_its_heartbeat_and_fences_a_worker_here():
    dialtui("--detach", *set_arguments(ENDLESS))
    run = training_run()

    def is_gone_after_a_beat_elsewhere(age=0):
        status = Status("running", 7, host="elsewhere", heartbeat=time.time() - age)
        atomic.write_json(run.path / "status.json", asdict(status), durable=False)
        return not workers_of(run) and not processes()

    wait_until(is_gone_after_a_beat_elsewhere)
    is_gone_after_a_beat_elsewhere(age=-600)
    assert states() == ["running"]
    is_gone_after_a_beat_elsewhere(age=61)
    assert states() == ["interrupted"]
