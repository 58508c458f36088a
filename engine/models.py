"""A finished run's model, for use from Python."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dialtui.engine.fewshot.trained import trained_method
from dialtui.engine.hardware import Hardware, find_device
from dialtui.engine.regression.predict import Regressor
from dialtui.errors import InputError
from dialtui.runs.folder import Run


class Classifier:
    """The run's own predictor, as it was tested. Images are RGB arrays in 0..255."""

    def __init__(self, run: Run, device: torch.device) -> None:
        self.method = trained_method(run, Hardware(device, "float32", torch.get_num_threads()))
        self.side = self.method.spec.data.image_size
        self._device, self._predictor = device, self.method.predictor()

    def features(self, images: NDArray[Any]) -> NDArray[np.float32]:
        """[n, side, side, 3] to [n, width]. A FOMAML net is normalised by these same images."""
        return self._predictor.features(self._checked(images, "n")).cpu().numpy()

    def __call__(self, support: NDArray[Any], queries: NDArray[Any]) -> NDArray[np.float32]:
        """[way, shot, side, side, 3] and [query, side, side, 3] to scores [query, way]."""
        known, asked = self._checked(support, "way", "shot"), self._checked(queries, "query")
        encode = self._predictor.encode
        encoded = encode(known.flatten(0, 1)).unflatten(0, known.shape[:2])
        return self._predictor(encoded[None], encode(asked)[None])[0].cpu().numpy()

    def _checked(self, images: NDArray[Any], *axes: str) -> Tensor:
        tensor = torch.tensor(np.ascontiguousarray(images), device=self._device)
        if tensor.shape[len(axes) :] != (self.side, self.side, 3):
            wanted = ", ".join(map(str, (*axes, self.side, self.side, 3)))
            raise InputError(f"Images must have the shape [{wanted}], not {list(tensor.shape)}.")
        return tensor.float() if tensor.is_floating_point() else tensor


def load_model(run: Run, device: str) -> Classifier | Regressor:
    if run.request().spec.mode == "regression":
        return Regressor(run)
    return Classifier(run, find_device(device))
