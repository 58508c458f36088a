"""From an experiment to the runs that it needs, with everything checked before any starts."""

import functools
from dataclasses import replace

from dialtui.data.library import Library
from dialtui.data.regression.noise import noisy_count
from dialtui.data.source import find_source
from dialtui.errors import InputError, MissingDataError
from dialtui.phrases import some_of
from dialtui.runs.folder import Request, Run
from dialtui.runs.forks import Parent, check_fork, read_parent
from dialtui.runs.identity import run_id
from dialtui.runs.plan import Plan, PlannedRun
from dialtui.spec.experiment import Experiment
from dialtui.spec.needs import named_datasets
from dialtui.spec.schema import RunSpec, belongs_to
from dialtui.stored import read_stored


def make_plan(experiment: Experiment, library: Library) -> Plan:
    """Slow the first time that a dataset is used, since a run's id depends on its pixels."""
    entries = []
    notes: dict[str, None] = {}
    parent_of = functools.cache(read_parent)
    for cell in experiment.cells():
        parent = parent_of(cell.spec.train.parent) if cell.spec.train.parent else None
        try:
            request, skipped = _request(cell.spec, library, parent)
        except MissingDataError:
            entries.append(PlannedRun(cell.labels, cell.spec, None, None))
            continue
        except InputError as error:
            groups = [f"{axis} {cell.labels[axis]}" for axis in experiment.groups]
            if groups:
                message = f"For {', '.join(groups)}: {error}{_column_hint(experiment)}"
                raise InputError(message, error.key) from None
            raise
        run = Run(run_id(request.spec, request.fingerprints))
        read_stored(run.spec_path)  # refuses a folder of a newer format
        entries.append(PlannedRun(cell.labels, request.spec, run, request))
        notes |= dict.fromkeys(skipped)
    return Plan(
        experiment, entries, [*notes, *_foreign_keys(experiment, entries)], _missing(entries)
    )


def _column_hint(experiment: Experiment) -> str:
    """data.primary puts its images under every benchmark's noise."""
    name, benchmarks = experiment.settings.get("data.primary"), experiment.values("benchmark")
    is_meant = name in benchmarks and len(benchmarks) > 1
    return f" For one benchmark, set benchmark={name} instead of data.primary." * is_meant


def _missing(entries: list[PlannedRun]) -> dict[str, str]:
    """All that is missing, though a run stops looking at the first."""
    missing = {}
    for name in named_datasets([entry.spec for entry in entries if not entry.run]):
        try:
            find_source(name)
        except MissingDataError as error:
            missing[name] = str(error)
    return missing


def _request(spec: RunSpec, library: Library, parent: Parent | None) -> tuple[Request, list[str]]:
    train = spec.train.model_copy(update={"first_step": parent.step if parent else 0})
    spec = spec.model_copy(update={"train": train})
    request, notes = (_regression if spec.mode == "regression" else _fewshot)(spec, library)
    if parent:
        check_fork(request, parent)
        request = replace(
            request,
            fingerprints=request.fingerprints | {"parent": parent.fingerprint},
            saw_test_images=request.saw_test_images or parent.request.saw_test_images,
        )
    return request, notes


def _fewshot(spec: RunSpec, library: Library) -> tuple[Request, list[str]]:
    inputs = library.inputs(spec)
    images = int(inputs.train.class_sizes.sum())
    facts = (inputs.saw_test_images, inputs.noisy_labels, images, inputs.partial_benchmark)
    return Request(inputs.complete(spec), inputs.fingerprints, *facts), inputs.notes


def _regression(spec: RunSpec, library: Library) -> tuple[Request, list[str]]:
    inputs = library.regression_inputs(spec)
    tasks = inputs.training_tasks
    request = Request(spec, inputs.fingerprints, False, noisy_count(spec.tasks, tasks), tasks)
    return request, inputs.notes


def _foreign_keys(experiment: Experiment, entries: list[PlannedRun]) -> list[str]:
    modes = {entry.spec.mode for entry in entries}
    given = (*experiment.settings, *experiment.axes)
    keys = [key for key in given if not any(belongs_to(mode, key) for mode in modes)]
    return [f"Ignored in {min(modes)} mode: {some_of(keys, 6)}."] if keys else []
