"""What an experiment would do, as far as its data tells before a launch."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from dialtui.errors import InputError
from dialtui.runs.plan import Plan
from dialtui.runs.titles import describe
from dialtui.spec.command_line import command_line
from dialtui.spec.experiment import Cell, Experiment
from dialtui.spec.noise import Band
from dialtui.ui.plots.figure import Figure

if TYPE_CHECKING:
    from dialtui.data.images import Rows, Split
    from dialtui.data.library import Library


class TaskPictures(NamedTuple):
    pacing: Figure
    task: Figure
    of_run: str  # in a sweep


@dataclass
class Preview:
    experiment: Experiment
    # Of the first run: its training classes, and for each the band and the wrong labels.
    train: "Split | None" = None
    owners: list[int] = field(default_factory=list)
    wrong: "Rows | None" = None
    noise_varies: bool = False
    pictures: TaskPictures | None = None  # in regression, instead
    plan: Plan | None = None
    command: str = ""
    error: InputError | None = None


def make_preview(experiment: Experiment, file: str | None, library: "Library") -> Preview:
    """Slow the first time that a dataset is used."""
    from dialtui.runs.planning import make_plan  # and NumPy, which the first frame does without

    preview = Preview(experiment)
    # The plan reports it, and tells missing data from a mistake.
    with suppress(InputError, OSError, OverflowError):
        cells = experiment.cells()
        preview.command = command_line(experiment, file)
        if cells[0].spec.mode == "regression":
            preview.pictures = _task_pictures(cells, library)
        else:
            _add_wrong_labels(preview, cells, library)
    try:
        preview.plan = make_plan(experiment, library)
    except InputError as error:
        preview.error = error
    except (OSError, OverflowError) as error:
        preview.error = InputError(str(error))
    return preview


def _add_wrong_labels(preview: Preview, cells: list[Cell], library: "Library") -> None:
    first, *others = (cell.spec for cell in cells)
    preview.noise_varies = any(
        (spec.noise, spec.data.primary) != (first.noise, first.data.primary) for spec in others
    )
    preview.train = library.train(first)
    preview.owners = owners_of(first.noise, preview.train)
    # The noise can be shown even while the auxiliary data is missing.
    alone = first.model_copy(update={"method": first.method.model_copy(update={"name": "plain"})})
    preview.wrong = library.inputs(alone).train.wrong_by_class


def _task_pictures(cells: list[Cell], library: "Library") -> TaskPictures:
    """A sweep mostly starts with its control, so this takes the first run with more to show."""
    from dialtui.ui.compose.task_preview import noisy_task_figure, pacing_figure
    from dialtui.ui.plots.plotext_adapter import warm_up

    warm_up()
    cell = max(
        cells, key=lambda c: (c.spec.curriculum.order != "none", c.spec.tasks.noisy_share > 0)
    )
    inputs = library.regression_inputs(cell.spec)
    of_run = describe(cell.spec, cell.labels) if len(cells) > 1 else ""
    return TaskPictures(pacing_figure(inputs), noisy_task_figure(inputs), of_run)


def owners_of(bands: list[Band], train: "Split") -> list[int]:
    """Each class's band, or -1."""
    from dialtui.data.noise.quota import quota

    return quota(bands, train.classes, train.sizes).bands.tolist()
