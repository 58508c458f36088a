"""Arguments that several commands take."""

import sys
from typing import Annotated

from typer import Argument, Option

Id = Annotated[
    str, Argument(metavar="ID", help="A run or an experiment. A prefix or a name will do.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON document.")]
Headless = Annotated[bool, Option("--headless", help="Show progress, then print the table.")]
Detach = Annotated[bool, Option("--detach", help="Queue the runs, print the id and return.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda or cuda:0,1.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="The most runs at once.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Ray cluster at HOST:PORT, or auto.")
]


def has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
