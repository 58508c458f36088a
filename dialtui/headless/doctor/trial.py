"""Ten steps of training, by the path that every run takes, in a home that is thrown away."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from dialtui import atomic
from dialtui.headless.doctor.finding import Finding
from dialtui.home import cache
from dialtui.phrases import last_line
from dialtui.processes import module_command

_SETTINGS = ("data.primary=glyphs", "method.filters=8", "train.steps=10", "eval.episodes=8")


def trial() -> Iterator[Finding]:
    command = module_command("dialtui", "--json", *(f"--set={each}" for each in _SETTINGS))
    with tempfile.TemporaryDirectory(prefix="dialtui-", ignore_cleanup_errors=True) as home:
        environment = os.environ | {"DIALTUI_HOME": home, "DIALTUI_CACHE": str(cache())}
        ended = subprocess.run(
            command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        (run,) = json.loads(ended.stdout)["runs"] if ended.stdout else [{}]
        if ended.returncode:
            cause = run.get("message") or last_line(ended.stderr)
            # The log is about to go, so its last line stands in for it.
            for log in Path(home).glob("runs/*/worker.log"):
                last_words = last_line(log.read_text(errors="replace"))
                cause = cause.replace(f"see {log.resolve()}", f"it said: {last_words}")
            yield Finding("Training", "failed", cause)
            return
        (start,) = atomic.read_json(Path(run["dir"], "provenance.json"))["starts"]
    where = f"{start['device']} ({start['device_name']}) in {start['precision']}"
    yield Finding(
        "Training", "ok", f"10 steps on {where} took {run['metrics']['train_seconds']:.1f} s"
    )
