"""Asking how a run should go on from its last checkpoint."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from dialtui.errors import InputError
from dialtui.runs.forks import fork_of
from dialtui.runs.plan import PlannedRun
from dialtui.spec.assignments import parse_values
from dialtui.spec.settings import flatten
from dialtui.ui.compose.draft import with_values
from dialtui.ui.damage import UNREADABLE, reason
from dialtui.ui.dialogs.questions import Questions

if TYPE_CHECKING:
    from dialtui.ui.app import Workbench

_LABELS = {
    "method.gamma": "γ  dropped",
    "method.alpha1": "α1 primary",
    "method.alpha2": "α2 critic",
    "tasks.noisy_share": "noisy share",
    "tasks.noise": "noise level",
    "model.kl_weight": "KL weight",
    "train.steps": "steps",
    "train.lr": "learning rate",
}
_STEPS = 200
_RATE_SHARE = 0.1  # of the parent's first, which would undo what its decay had settled


async def ask_to_fork(app: "Workbench", entry: PlannedRun) -> None:
    run, spec = entry.run, entry.spec
    if not run or not run.checkpoint_path.exists():
        app.tell("This run has no checkpoint to fork yet; stopping it writes one.", error=True)
        return
    proposed = {"train.steps": _STEPS, "train.lr": spec.train.lr * _RATE_SHARE}
    values = flatten(spec.document()) | proposed
    keys = [key for key in _LABELS if spec.has_effect(key)]

    def read(answers: list[str]) -> Callable[[], object]:
        try:
            fork = fork_of(run, {})
        except UNREADABLE as error:
            raise InputError(reason(error)) from None
        for key, answer in zip(keys, answers, strict=True):
            fork = with_values(fork, key, parse_values(answer) or [values[key]])
        fork.cells()
        return partial(app.launch, fork)

    about = (
        "A new run goes on from this one's last checkpoint, ahead of any queued sweep. Several "
        "values, as in 0.1, 0.3, make several forks."
    )
    asked = {_LABELS[key]: f"{values[key]:g}" for key in keys}
    await app.push_screen(Questions(f"Fork {entry.title} ({run.id})", about, asked, read))
