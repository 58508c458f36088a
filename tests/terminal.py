"""A command on a real pseudo-terminal."""

import os
import pty
import select
import subprocess
import termios
import time

WORKBENCH = "5 Suspects"  # its last tab, which every screen shows


def on_terminal(command, sight=WORKBENCH, **options):
    """Its exit status and output. Once it shows the `sight`, q is pressed."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (30, 100))
    environment = options.pop("env", os.environ) | {"TERM": "xterm-256color"}
    ends = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    shown, deadline, has_quit = b"", time.monotonic() + 300, False
    process = subprocess.Popen(command, env=environment, start_new_session=True, **ends, **options)
    try:
        while process.poll() is None or select.select([ours], [], [], 0)[0]:
            assert time.monotonic() < deadline, shown[-2000:]
            if select.select([ours], [], [], 0.05)[0]:
                shown += os.read(ours, 65536)
            if not has_quit and sight.encode() in shown:
                has_quit = os.write(ours, b"q")
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)
    return process.returncode, shown.decode(errors="replace")
