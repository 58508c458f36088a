"""Whether systemd-logind will end detached runs at logout."""

import getpass
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from dialtui import cgroups
from dialtui.headless.doctor.finding import Finding

_LINGER = Path("/var/lib/systemd/linger")
_QUESTION = (
    "busctl get-property org.freedesktop.login1 /org/freedesktop/login1 "
    "org.freedesktop.login1.Manager KillUserProcesses KillOnlyUsers KillExcludeUsers"
)
_REMEDY = "run `loginctl enable-linger` once, and launch with `systemd-run --scope --user dialtui`."


def logout() -> Iterator[Finding]:
    groups = cgroups.membership()
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # in a container, a user may have only a number
        user = str(os.getuid())
    if "/user@" in groups:
        if (_LINGER / user).exists():
            yield Finding("Logout", "ok", "runs go on: you have lingering enabled")
        else:
            yield Finding("Logout", "warning", "It ends runs; run `loginctl enable-linger` once.")
    elif not re.search(r"/session-\w+\.scope", groups):
        yield Finding("Logout", "ok", "runs go on: this is no systemd-logind session")
    elif (answer := _ask_logind()) is None:
        yield Finding("Logout", "warning", f"logind does not answer. If it ends runs, {_REMEDY}")
    elif kills(answer, user):
        yield Finding("Logout", "warning", f"logind ends runs (KillUserProcesses); {_REMEDY}")
    else:
        yield Finding("Logout", "ok", "runs go on: logind's KillUserProcesses is off for you")


def kills(answer: str, user: str) -> bool:
    """The rule of logind.conf(5), on busctl's lines: `b true`, `as 0`, `as 1 "root"`."""
    setting, only, excluded = map(shlex.split, answer.splitlines())
    if user in (excluded[2:] or ["root"]):
        return False
    return user in only[2:] if only[2:] else setting[1] == "true"


def _ask_logind() -> str | None:
    try:
        return subprocess.check_output(
            _QUESTION.split(), text=True, stderr=subprocess.DEVNULL, timeout=10
        )
    except (OSError, subprocess.SubprocessError):
        return None
