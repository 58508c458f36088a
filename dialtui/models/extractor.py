"""The front end's side of an engine process that turns images into features."""

import hashlib
import itertools
import pickle
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from dialtui.data.images import Images
from dialtui.data.pack import Progress, no_progress
from dialtui.data.walk import signature
from dialtui.errors import InputError
from dialtui.home import cache
from dialtui.models import weights
from dialtui.models.feature_cache import Features, recall, remember
from dialtui.models.lookup import finished_run
from dialtui.phrases import last_line
from dialtui.processes import module_command
from dialtui.runs.devices import choose_placement
from dialtui.runs.folder import Run
from dialtui.spec.methods import TIMM

REVISION = 1  # raise it when the same weights and pixels would give other features
_PRETRAINED_LEAD = 55  # points over chance at 1 shot
_BATCH = 128
_BATCHES_A_FILE = 8  # the most work that an interruption loses


@dataclass(frozen=True)
class Extractor:
    name: str  # as it is shown
    origin: Run | Path  # a few-shot run, or a pretrained model's folder
    side: int  # that a run needs, or the most that a pretrained model gains from
    device: str = "auto"

    @classmethod
    def named(cls, model: str | None, device: str = "auto") -> Self:
        device, *others = choose_placement(device).devices
        if others:
            raise InputError(f"Features are made on one GPU; give --device {device}.")
        model = TIMM + weights.DEFAULT if model is None else model
        if model.startswith(TIMM):
            folder = weights.weights_folder(model.removeprefix(TIMM))
            return cls(model, folder, weights.default_side(folder), device)
        run = finished_run(model)
        spec = run.request().spec
        if spec.mode != "fewshot" or spec.data.image_size is None:
            raise InputError(f"Run {run.id} has seen no images; give a few-shot run, or none.")
        return cls(f"run {run.id}", run, spec.data.image_size, device)

    @property
    def skill(self) -> float:
        """What to expect of its features, where 1 is a good pretrained model."""
        if not isinstance(self.origin, Run):
            return 1
        test, metrics = self.origin.request().spec.eval, self.origin.metrics() or {}
        lead = metrics.get(f"val_accuracy_{min(test.shots)}shot", 0) - 100 / test.ways
        return min(max(lead / _PRETRAINED_LEAD, 0.1), 1)

    def features(
        self, images: Images, progress: Progress = no_progress, typical: Images | None = None
    ) -> Features:
        """A FOMAML net is normalised by the `typical` images, which are otherwise all."""
        digests, first = np.unique(images.digests, return_index=True)
        folder = self._cache(images.side)
        known = recall(folder, digests) if folder else {}
        new = images[np.sort(first[[digest not in known for digest in digests.tolist()]])]
        done = 0
        with closing(self._batches(new, typical or images, progress)) as batches:
            while group := list(itertools.islice(batches, _BATCHES_A_FILE)):
                features = np.concatenate(group)
                if not np.isfinite(features).all():
                    raise InputError(f"The features of {self.name} are not finite; try another.")
                made = new.digests[done : (done := done + len(features))]
                known.update(zip(made.tolist(), features, strict=True))
                if folder:
                    remember(folder, made, features)
        return np.stack([known[digest] for digest in images.digests.tolist()])

    def _cache(self, side: int) -> Path | None:
        """A run has none: its net is quick, and its features may depend on the typical images."""
        if isinstance(self.origin, Run):
            return None
        identity = f"{REVISION}:{side}:{signature([self.origin])}"
        return cache() / "features" / hashlib.sha256(identity.encode()).hexdigest()[:16]

    def _batches(
        self, images: Images, typical: Images, progress: Progress
    ) -> Generator[Features, None, None]:
        if not (total := len(images)):
            return
        doing, origin = f"Reading images with {self.name}", self.origin
        model = origin.id if isinstance(origin, Run) else f"{TIMM}{origin}"
        command = module_command("dialtui.engine.features", model, self.device)
        progress(doing, 0, total)
        with tempfile.TemporaryFile() as log:
            engine = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
            assert engine.stdin is not None and engine.stdout is not None
            try:
                # By their digests, so that names and order make no difference.
                pickle.dump(typical.pixels(np.argsort(typical.digests)[:_BATCH]), engine.stdin)
                for start in range(0, total, _BATCH):
                    rows = np.arange(start, min(total, start + _BATCH))
                    pickle.dump(images.pixels(rows), engine.stdin)
                    engine.stdin.flush()
                    yield pickle.load(engine.stdout)
                    progress(doing, start + len(rows), total)
            except (BrokenPipeError, EOFError, pickle.UnpicklingError):
                status = engine.wait()
                log.seek(0)
                last_words = last_line(log.read().decode(errors="replace"))
                raise InputError(last_words or f"The engine ended with status {status}.") from None
            finally:
                engine.kill()
                with suppress(BrokenPipeError):
                    engine.communicate()
