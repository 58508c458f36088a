"""What comes before a headless launch: data, downloads and an estimate of the time."""

import sys
from contextlib import redirect_stdout

import typer

from dialtui.catalogue.availability import availability
from dialtui.catalogue.datasets import BENCHMARKS
from dialtui.data.library import Library
from dialtui.errors import InputError
from dialtui.headless.console import say
from dialtui.headless.progress import counting
from dialtui.phrases import counted, roughly
from dialtui.runs.estimate import machine_pace, seconds_left
from dialtui.runs.placement import Placement
from dialtui.runs.plan import Plan
from dialtui.runs.planning import make_plan
from dialtui.runs.titles import data_title
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset
from dialtui.spec.settings import flatten

_WORTH_AN_ESTIMATE = 10_000  # steps in all
_TOO_LONG_SECONDS = 4 * 3600


def prepare(experiment: Experiment) -> Plan:
    with counting() as progress:
        return make_plan(experiment, Library(progress))


def with_downloads(plan: Plan, agreed: bool) -> Plan:
    """Fetch what is missing: all of it if that is agreed, or on a terminal what the user picks."""
    names = [name for name in plan.missing if name in BENCHMARKS]
    wanted = [name for name in names if agreed or _accepts(name)]
    for name in wanted:
        from dialtui.headless.data_commands import fetch_dataset  # its HTTP client loads slowly

        try:
            with redirect_stdout(sys.stderr):  # standard output is for the results
                fetch_dataset(name)
        except InputError as error:
            say(str(error))
    return prepare(plan.experiment) if wanted else plan


def fallback_of(experiment: Experiment) -> Experiment | None:
    """The miniature that stands in for it, with those of the user's changes that fit any data."""
    if experiment.layout.fallback is None:
        return None
    miniature = load_preset(experiment.layout.fallback)
    original = flatten(experiment.layout.protocol or {})
    for key, value in experiment.settings.items():
        if original.get(key) != value and not key.startswith(("data.", "noise")):
            miniature = miniature.set(key, value)
    for key, values in experiment.axes.items():
        if original.get(f"sweep.{key}") != values and not key.startswith(("data.", "noise")):
            miniature = miniature.sweep(key, values)
    return miniature


def announce(plan: Plan, placement: Placement) -> None:
    say(f"Experiment {plan.id} ({plan.experiment.name}): {counted(len(plan.entries), 'run')}.")
    requests = [entry.request for entry in plan.entries if entry.request]
    noise = {
        f"Injected noise: {request.noisy_labels:,} of {request.training_images:,} training "
        f"{'labels' if request.spec.mode == 'fewshot' else 'tasks'} of {data_title(request.spec)} "
        f"({request.noisy_labels / request.training_images:.1%})."
        for request in requests
        if request.noisy_labels or (request.spec.noise and request.spec.has_effect("noise"))
    }
    for line in (*sorted(noise), *plan.notes, *plan.missing.values()):
        say(line)
    _estimate(plan, placement)


def _estimate(plan: Plan, placement: Placement) -> None:
    ready = [entry for entry in plan.distinct if entry.status().state != "done"]
    missing = [entry for entry in plan.entries if not entry.run]
    if sum(entry.spec.train.steps for entry in ready + missing) < _WORTH_AN_ESTIMATE:
        return
    if (pace := machine_pace(placement)) is None:
        return
    now, later = (seconds_left(entries, pace, placement) for entries in (ready, missing))
    parts = [f"{roughly(now)} for {counted(len(ready), 'run')}"] * bool(ready)
    parts += [f"{roughly(later)} for {counted(len(missing), 'run')} without data"] * bool(missing)
    say(f"On this machine's {'CPU' if pace.device == 'cpu' else 'GPU'}: {', and '.join(parts)}.")
    if pace.device == "cpu" and now + later > _TOO_LONG_SECONDS:
        say(f"For a quicker answer, {_shortcut(plan.experiment)}.")


def _shortcut(experiment: Experiment) -> str:
    options = ["--set train.steps=2000"]
    if len(experiment.values("seed")) > 1:
        options.append("--set seed=0")
    if len(benchmarks := experiment.values("benchmark")) > 1:
        options.append(f"--set benchmark={benchmarks[-1]}")
    fallback = experiment.layout.fallback
    return f"add `{' '.join(options)}`" + (f", or use `--preset {fallback}`" if fallback else "")


def _accepts(name: str) -> bool:
    if not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    state = availability(name)
    return typer.confirm(f"Download {name} ({state.download_size})? {state.licence}.", err=True)
