"""The one training loop: steps, validation, checkpoints and events, for every method and mode."""

import io
import math
import time
from bisect import bisect_right
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from dialtui import atomic
from dialtui.engine.checkpoint import (
    DAMAGE,
    Position,
    Tensors,
    load_checkpoint,
    load_whole,
    save_checkpoint,
    without_optimisers,
)
from dialtui.engine.contract import BLOCK_STEPS, Diverged, Mode
from dialtui.engine.hardware import Hardware
from dialtui.engine.reporter import Reporter, Stopped
from dialtui.engine.stepper import Stepper
from dialtui.runs.events import EventWriter
from dialtui.runs.folder import Run
from dialtui.runs.placement import checkpoint_seconds

EVENT_SECONDS = 0.25
MOST_INSPECTIONS = 100


class Loop:
    def __init__(self, run: Run, mode: Mode, hardware: Hardware, reporter: Reporter) -> None:
        self._run, self._mode, self._reporter = run, mode, reporter
        self._method = mode.build()
        self._position = Position()
        self._best: Tensors = {}
        self._restore()
        self._stepper = Stepper(self._method, hardware.device)
        self._events = EventWriter(run.events_path, self._position.step)
        self._saved, self._interval = (self._position.step, time.monotonic()), checkpoint_seconds()
        for name, pixels in mode.pictures().items():
            png = io.BytesIO()
            Image.fromarray(pixels).save(png, "png")
            atomic.write_bytes(run.path / f"{name}.png", png.getvalue(), durable=False)

        spec = self._method.spec
        self._total, count = spec.train.steps, spec.validations
        self._validations = {self._total * number // count for number in range(1, count + 1)}
        gap = BLOCK_STEPS * max(1, math.ceil(self._total / BLOCK_STEPS / MOST_INSPECTIONS))
        self._reviews = sorted({*self._validations, *range(0, self._total, gap)})

    def run(self) -> dict[str, Any]:
        """Train from wherever the checkpoint is, test the best weights, and return the metrics."""
        position = self._position
        try:
            self._review()
            while position.step < self._total:
                self._pulse()
                self._train()
                self._review()
        except Stopped:
            self._save()
            raise
        self._save()
        self._reporter.enter("testing", position.step)
        self._method.load_state_dict(self._best)
        return {
            "steps": position.step,
            "train_seconds": position.train_seconds,
            "best_step": position.best_step,
            "saw_test_images": self._run.request().saw_test_images,
            **self._mode.test(self._method.predictor(), self._reporter.pulse),
            **{f"val_{name}": value for name, value in position.best_figures.items()},
        }

    def _pulse(self) -> None:
        """In validations too, so that a long one does not hold back the steps before it."""
        self._reporter.pulse()
        step, clock = self._saved
        if self._position.step > step and time.monotonic() - clock >= self._interval:
            self._save()

    def _train(self) -> None:
        position = self._position
        self._reporter.enter("training", position.step)
        until = self._reviews[bisect_right(self._reviews, position.step)]
        started = time.perf_counter()
        block, outputs = self._stepper.advance(position.step, until, EVENT_SECONDS)
        position.train_seconds += time.perf_counter() - started

        losses = outputs["loss/total"]
        steps = range(position.step + 1, position.step + len(losses) + 1)
        series = {name: column for name, column in outputs.items() if column.ndim == 1}
        series |= self._mode.observe(outputs, block)
        self._events.write(steps, {name: column.tolist() for name, column in series.items()})
        position.step = steps[-1]
        self._reporter.enter("training", position.step, position.train_seconds)
        if not np.isfinite(losses).all():
            raise Diverged(f"Diverged at step {steps[np.argmin(np.isfinite(losses))]:,}")

    def _review(self) -> None:
        position, step = self._position, self._position.step
        if step == position.reviewed or step not in self._reviews:
            return
        predictor = self._method.predictor()
        series = self._mode.inspect(predictor)
        if step in self._validations:
            self._reporter.enter("validating", step)
            self._method.settle()
            score, figures = self._mode.validate(predictor, self._pulse)
            series |= {f"val/{name}": value for name, value in figures.items()}
            takes_any = position.best_step is None or self._method.spec.train.tested == "last"
            if takes_any or score > position.best_score:
                position.best_step, position.best_score = step, score
                position.best_figures = figures
                self._best = {k: v.clone() for k, v in self._method.state_dict().items()}
        if series:
            self._events.write([step], {name: [value] for name, value in series.items()})
        snapshot = {"step": step, **self._mode.snapshot()}
        atomic.write_json(self._run.snapshot_path, snapshot, durable=False)
        position.reviewed = step

    def _save(self) -> None:
        self._events.sync()  # or a power cut could leave a gap before the checkpoint
        run, best = self._run, without_optimisers(self._method, self._best)
        with suppress(OSError):  # there is none yet, or the file system has no hard links
            run.previous_path.unlink(missing_ok=True)
            run.previous_path.hardlink_to(run.checkpoint_path)
        parts = {"last": self._method.state_dict(), "best": best, "mode": self._mode.tallies}
        save_checkpoint(run.checkpoint_path, self._position, parts)
        self._saved = self._position.step, time.monotonic()

    def _restore(self) -> None:
        run = self._run
        while run.checkpoint_path.exists():
            try:
                self._position, parts = load_checkpoint(run.checkpoint_path)
            except DAMAGE as error:
                print(f"The checkpoint is damaged ({error}), so it is given up.", flush=True)
                if run.previous_path.exists() and not run.previous_path.samefile(
                    run.checkpoint_path
                ):
                    run.previous_path.replace(run.checkpoint_path)
                else:
                    run.checkpoint_path.unlink()
                continue
            load_whole(run, self._method, parts["last"])
            self._best, self._mode.tallies = parts.get("best", {}), parts.get("mode", {})
            return
        if self._method.spec.train.parent:
            load_whole(run, self._method, load_checkpoint(run.parent_path)[1]["last"])
