"""What an experiment would do, as far as its data tells before a launch."""

from dataclasses import dataclass

from dialtui.data.images import Split
from dialtui.data.library import Library
from dialtui.data.noise.quota import Quota, quota
from dialtui.errors import InputError
from dialtui.runs.plan import Plan, make_plan
from dialtui.spec.experiment import Experiment


@dataclass
class Preview:
    experiment: Experiment
    train: Split | None = None  # the first run's, like the quota
    quota: Quota | None = None
    noise_varies: bool = False
    plan: Plan | None = None
    error: InputError | None = None


def make_preview(experiment: Experiment, library: Library) -> Preview:
    """Slow the first time that a dataset is used."""
    preview = Preview(experiment)
    try:
        first, *others = (cell.spec for cell in experiment.cells())
        preview.noise_varies = any(
            (spec.noise, spec.data.primary) != (first.noise, first.data.primary) for spec in others
        )
        preview.train = library.train(first)
        preview.quota = quota(first.noise, preview.train.classes, preview.train.sizes)
    except InputError:
        pass  # the plan reports it, and tells missing data from a mistake
    try:
        preview.plan = make_plan(experiment, library)
    except InputError as error:
        preview.error = error
    return preview
