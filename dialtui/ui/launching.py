"""From an experiment to queued runs. Slow, so it is called in the background."""

from dialtui.data.library import Library
from dialtui.errors import InputError
from dialtui.runs import control
from dialtui.runs.plan import Plan
from dialtui.runs.planning import make_plan
from dialtui.spec.experiment import Experiment
from dialtui.ui.model import Model


def plan_and_queue(experiment: Experiment, model: Model) -> Plan:
    try:
        plan = make_plan(experiment, Library(model.launching.report))
        if not plan.runs:
            raise InputError(" ".join(plan.missing.values()))
        control.launch(plan, model.placement)
    except (OSError, OverflowError) as error:
        raise InputError(str(error)) from None
    return plan
