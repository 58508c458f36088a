"""The sets of tasks that a model is tested on, and at which levels of noise."""

from typing import Any, NamedTuple

from dialtui.spec.regression import Tasks

IN_TASK = "in-task"
POSTER = "poster"  # what the poster's code tests as "in-task"
IN_TASK_LEVELS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6)
OUT_OF_TASK_LEVELS = (0.0, 0.2, 0.4)
WATCHED_LEVEL = 0.2  # of the noisy validations, and of the examples


class Trial(NamedTuple):
    name: str
    tasks: Tasks
    levels: tuple[float, ...]


def trials(tasks: Tasks) -> list[Trial]:
    """In-task first. Each of the others changes one thing about the training tasks."""

    def changed(name: str, levels: tuple[float, ...] = OUT_OF_TASK_LEVELS, **change: Any) -> Trial:
        return Trial(name, tasks.model_copy(update=change), levels)

    own = Trial(IN_TASK, tasks, IN_TASK_LEVELS)
    if tasks.file:
        return [own]
    if tasks.family != "fourier":
        other = "matern" if tasks.family == "rbf" else "rbf"
        scales = (tasks.lengthscale / 2, tasks.lengthscale * 2)
        shifted = [changed(f"lengthscale={scale:g}", lengthscale=scale) for scale in scales]
        return [own, *shifted, changed(other, family=other)]
    shifted = [
        *(changed(f"n={terms}", terms=terms) for terms in (3, 4)),
        *(changed(f"A={amplitude}", amplitude=amplitude) for amplitude in (1, 2)),
        *(changed(f"P={mean}±0.5", period=mean, period_spread=0.5) for mean in (1, 1.5)),
    ]
    return [
        own,
        *(trial for trial in shifted if trial.tasks != tasks),
        changed(POSTER, IN_TASK_LEVELS[:1], amplitude=0),
        changed(POSTER, IN_TASK_LEVELS[1:], amplitude=0.2),
    ]
