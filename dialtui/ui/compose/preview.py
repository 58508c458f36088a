"""What an experiment would do, as far as its data tells before a launch."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from dialtui.errors import InputError
from dialtui.runs.plan import Plan
from dialtui.runs.planning import make_plan
from dialtui.spec.command_line import command_line
from dialtui.spec.experiment import Experiment
from dialtui.spec.noise import Band

if TYPE_CHECKING:
    from dialtui.data.images import Rows, Split
    from dialtui.data.library import Library


@dataclass
class Preview:
    experiment: Experiment
    # Of the first run: its training classes, and for each the band and the wrong labels.
    train: "Split | None" = None
    owners: list[int] = field(default_factory=list)
    wrong: "Rows | None" = None
    noise_varies: bool = False
    plan: Plan | None = None
    command: str = ""
    error: InputError | None = None


def make_preview(experiment: Experiment, file: str | None, library: "Library") -> Preview:
    """Slow the first time that a dataset is used."""
    preview = Preview(experiment)
    # The plan reports it, and tells missing data from a mistake.
    with suppress(InputError, OSError, OverflowError):
        first, *others = (cell.spec for cell in experiment.cells())
        preview.command = command_line(experiment, file)
        preview.noise_varies = any(
            (spec.noise, spec.data.primary) != (first.noise, first.data.primary) for spec in others
        )
        preview.train = library.train(first)
        preview.owners = owners_of(first.noise, preview.train)
        # The noise can be shown even while the auxiliary data is missing.
        alone = first.model_copy(
            update={"method": first.method.model_copy(update={"name": "plain"})}
        )
        preview.wrong = library.inputs(alone).train.wrong_by_class
    try:
        preview.plan = make_plan(experiment, library)
    except InputError as error:
        preview.error = error
    except (OSError, OverflowError) as error:
        preview.error = InputError(str(error))
    return preview


def owners_of(bands: list[Band], train: "Split") -> list[int]:
    """Each class's band, or -1."""
    from dialtui.data.noise.quota import quota

    return quota(bands, train.classes, train.sizes).bands.tolist()
