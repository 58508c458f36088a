"""What nobody expected, such as a bug in background work. It must not end the workbench."""

import traceback

from dialtui import atomic
from dialtui.home import home


def report_of(error: Exception) -> str:
    """A line for the user. The traceback goes to a file, since the screen has no room for it."""
    line, path = f"Unexpected {type(error).__name__}: {error}", home() / "workbench-error.log"
    trace = "".join(traceback.format_exception(error))
    try:
        atomic.write_bytes(path, trace.encode(errors="replace"), durable=False)
    except OSError:
        return line
    return f"{line} (the traceback is in {path})"
