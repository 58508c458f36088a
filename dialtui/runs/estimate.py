"""Roughly how long runs will take on this machine."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from dialtui import atomic
from dialtui.errors import InputError
from dialtui.home import cache
from dialtui.processes import ask_module, usable_cores
from dialtui.runs.footprint import image_side
from dialtui.runs.gpus import visible_here
from dialtui.runs.placement import HOST, Placement
from dialtui.runs.plan import PlannedRun
from dialtui.spec.schema import RunSpec

_FRESH_SECONDS = 30 * 24 * 3600
_START_SECONDS = 3
_FORWARD_SHARE = 0.3  # of a training pass
_HELD_OUT_IMAGES = 10_000  # about what a benchmark's validation or test split holds
_PIXELS_A_POINT = 1.2  # what a regression point costs in a 64-wide block, against Conv-4
_SCALING = 0.9  # what is gained from each of several cores


@dataclass(frozen=True)
class Pace:
    """Of one training pass through Conv-4: on one core, or on one GPU."""

    device: str
    seconds_a_pass: float
    seconds_a_pixel: float


def machine_pace(placement: Placement) -> Pace | None:
    """Measured by an engine process, which takes seconds, and then remembered for a month."""
    if placement.cluster:  # this machine says nothing of the others
        return None
    device = placement.devices[0]
    path = cache() / f"pace-{HOST}-{device.replace(':', '')}.json"
    if not path.exists() or time.time() - path.stat().st_mtime > _FRESH_SECONDS:
        try:
            atomic.write_json(path, ask_module("dialtui.engine.pace", device))
        except InputError:  # an estimate is not worth an error; a launch reports the cause
            return None
    return Pace(**atomic.read_json(path))


def seconds_left(entries: Iterable[PlannedRun], pace: Pace, placement: Placement) -> float:
    entries, lanes = list(entries), max(1, _SCALING * usable_cores())
    if pace.device != "cpu":
        is_named = ":" in placement.devices[0]
        gpus = len(placement.devices if is_named else visible_here())
        lanes = max(1, min(gpus, len(entries), placement.jobs or gpus))
    at_once = max(1, min(lanes, len(entries), placement.jobs or lanes))
    total = 0.0
    for entry in entries:
        status = entry.status()
        if status.state != "done":
            ahead = 1 - status.step / (entry.spec.train.steps + 1)
            total += _START_SECONDS / at_once + ahead * _seconds(entry.spec, pace) / lanes
    return total


def _seconds(spec: RunSpec, pace: Pace) -> float:
    return (_regression if spec.mode == "regression" else _fewshot)(spec, pace)


def _regression(spec: RunSpec, pace: Pace) -> float:
    tasks, model = spec.tasks, spec.model
    layers = {"np": 2, "anp": 3, "cnp": 1 + model.rounds / 2, "tnp": 2 * model.depth}[model.name]
    width = model.width / 64
    points = layers * (tasks.context + tasks.targets) + model.depth * tasks.targets
    a_task = pace.seconds_a_pixel * _PIXELS_A_POINT * points * (width + width**2) / 2
    is_ranked = spec.curriculum.order in ("easy-first", "hard-first")
    ranked = is_ranked * spec.curriculum.epochs * tasks.count
    scored = 12 * spec.eval.episodes + 5 * spec.validations * spec.val_episodes
    samples = model.samples if spec.has_effect("model.samples") else 1
    a_step = pace.seconds_a_pass + tasks.batch * a_task
    return spec.train.steps * a_step + _FORWARD_SHARE * a_task * (ranked + scored * samples / 2)


def _fewshot(spec: RunSpec, pace: Pace) -> float:
    method, episode, scoring = spec.method, spec.episode, spec.eval
    width = method.filters / 64
    # Narrow nets are bound by memory and wide ones by arithmetic.
    heaviness = {"conv4": (width + width**2) / 2, "resnet12": 14 * width**2}
    an_image = pace.seconds_a_pixel * image_side(spec) ** 2 * heaviness.get(method.backbone, 4)

    images, passes = spec.images_a_step, 1
    if method.learner == "fomaml":
        images += method.inner_steps * episode.tasks * episode.ways * episode.shots
        passes += method.inner_steps
        an_episode = sum(
            scoring.ways * (method.test_inner_steps * shots + _FORWARD_SHARE * scoring.queries)
            for shots in scoring.shots
        )
        scored = [an_episode * count for count in (spec.val_episodes, scoring.episodes)]
    else:
        views = 6 if method.reads("test_shift") and method.test_shift else 1
        scored = [_FORWARD_SHARE * _HELD_OUT_IMAGES * views] * 2
    a_step = method.declaration.cost * (passes * pace.seconds_a_pass + images * an_image)
    return spec.train.steps * a_step + an_image * (spec.validations * scored[0] + scored[1])
