"""A finished run's tested weights as a feature extractor. The run's images need not be here."""

import numpy as np
import torch
from torch import Tensor

from dialtui.data.images import Images, Split
from dialtui.data.inputs import Inputs
from dialtui.data.library import local_weights
from dialtui.data.noise.training_set import TrainingSet
from dialtui.data.pack import Pack, PackedClass
from dialtui.engine.checkpoint import load_tested_method
from dialtui.engine.contract import Method
from dialtui.engine.fewshot.fomaml import SupportNorm
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.hardware import Hardware
from dialtui.runs.folder import Run
from dialtui.spec.schema import RunSpec


def trained_method(run: Run, hardware: Hardware) -> Method:
    """Good for its predictor alone."""
    request = run.request()
    spec = request.spec
    if weights := local_weights(spec.method.backbone):
        request.check_inputs({"weights": weights})
    method = FewShot(spec, _blank_inputs(spec), hardware).build()
    load_tested_method(run, method)
    return method


class TrainedFeatures:
    """An image's features never depend on those that are asked about with it."""

    def __init__(self, run: Run, hardware: Hardware, reference: Tensor) -> None:
        """A net without running statistics takes them from the `reference` images."""
        method = trained_method(run, hardware)
        self._predictor = method.predictor()
        norms = [layer for layer in method.modules() if isinstance(layer, SupportNorm)]
        for norm in norms:
            norm.support = len(reference)
        self._reference = reference if norms else reference[:0]

    def __call__(self, images: Tensor) -> Tensor:
        features = self._predictor.features(torch.cat([self._reference, images]))
        return features[len(self._reference) :]


def _blank_inputs(spec: RunSpec) -> Inputs:
    """Just enough for a method to be built."""
    side, ways = spec.data.image_size, spec.episode.ways
    assert side is not None
    size = spec.episode.shots + spec.episode.queries
    pixels = np.zeros((ways * size, side, side, 3), np.uint8)
    classes = [PackedClass(str(way), None, way * size, size) for way in range(ways)]
    pack = Pack(pixels, np.zeros(len(pixels), np.uint64), classes, [], [], pixels[:0], None)
    images = Images.of(pack, classes)
    split = Split(images, [entry.name for entry in classes], np.full(ways, size))
    train = TrainingSet(images, split.classes, split.labels, split.labels, 0 * split.labels)
    return Inputs(
        train, split, split, images if spec.method.uses_auxiliary else None, True, False, []
    )
