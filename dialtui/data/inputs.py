"""Everything that one run reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dialtui.data.images import Images, Split
from dialtui.data.noise.training_set import TrainingSet
from dialtui.spec.schema import RunSpec

# Benchmarks hold a few identical images in different splits. More than this share is a leak.
_CHANCE_OVERLAP = 0.01


@dataclass(frozen=True, eq=False)
class Inputs:
    train: TrainingSet
    val: Split
    test: Split
    auxiliary: Images | None
    mirrors: bool  # whether the images that get views may be flipped
    partial_benchmark: bool  # whether a benchmark's copy is other than the standard one
    notes: list[str]  # what was left out, and why
    weights: str | None = None  # the fingerprint of a pretrained backbone's folder

    @cached_property
    def noisy_labels(self) -> int:
        return int(self.train.wrong_by_class.sum())

    @cached_property
    def saw_test_images(self) -> bool:
        """Judged by pixels, so a copy of the test split under another name counts too."""
        test = self.test.images
        seen = [self.train.images] + ([self.auxiliary] if self.auxiliary else [])
        return any(
            np.isin(test.digests, images.digests).sum()
            > _CHANCE_OVERLAP * min(len(test), len(images))
            for images in seen
        )

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        parts = {name: getattr(self, name) for name in ("train", "val", "test", "auxiliary")}
        found = {name: part.fingerprint for name, part in parts.items() if part is not None}
        return found | ({"weights": self.weights} if self.weights else {})

    def complete(self, spec: RunSpec) -> RunSpec:
        """The spec with the settings that it left to the data filled in."""
        flip = self.mirrors if spec.views.flip is None else spec.views.flip
        data = spec.data.model_copy(update={"image_size": self.train.images.side})
        views = spec.views.model_copy(update={"flip": flip})
        return spec.model_copy(update={"data": data, "views": views})
