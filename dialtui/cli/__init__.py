"""The command line: arguments only. Imports wait for their command, so that --help is quick."""

import io
import sys

from dialtui.cli.commands import app
from dialtui.errors import InputError
from dialtui.phrases import printable


def main() -> None:
    for output in (sys.stdout, sys.stderr):
        if isinstance(output, io.TextIOWrapper):
            output.reconfigure(errors="replace")
    try:
        app(prog_name="dialtui")
    except InputError as error:
        problem = str(error)
    except OSError as error:
        problem = f"{error}; mend that, or point DIALTUI_HOME at another folder."
    print(f"dialtui: {printable(problem)}", file=sys.stderr)
    sys.exit(2)
