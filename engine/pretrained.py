"""A pretrained feature extractor from timm. As a program, prints a bare name's hub repository."""

import json
import re
import sys

import timm
import torch
import torch.nn.functional as F
from timm.data.config import resolve_model_data_config
from torch import Tensor, nn

from dialtui.errors import InputError
from dialtui.models.weights import configuration, weights_folder
from dialtui.phrases import first_line, nearest
from dialtui.spec.methods import LEAST_MODEL_SIDE

_RESIZABLE = ["vision_transformer", "deit"]  # timm resamples their position embeddings


class Pretrained(nn.Module):
    """Images [n, side, side, 3] in 0..255 to float32 features [n, width].

    It is built in evaluation mode, and takes its precision from the caller's autocast.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, name: str, side: int) -> None:
        super().__init__()
        folder = weights_folder(name, repository_of)
        architecture, own_side, is_fixed = configuration(folder)
        self.side = max(side, min(own_side, LEAST_MODEL_SIDE))  # what the model is shown
        size = None
        patch = re.search(r"patch(\d+)", architecture)
        if patch and timm.models.is_model_in_modules(architecture, _RESIZABLE):
            size = self.side = max(1, round(self.side / int(patch[1]))) * int(patch[1])
        elif is_fixed:
            self.side = own_side
        try:
            self.net = timm.create_model(
                f"local-dir:{folder}", pretrained=True, num_classes=0, img_size=size
            )
            settings = resolve_model_data_config(self.net)
            for role, key in (("mean", "mean"), ("deviation", "std")):
                values = 255 * torch.tensor(settings[key]).view(-1, 1, 1)
                self.register_buffer(role, values, persistent=False)
            self.eval().to(memory_format=torch.channels_last)
            with torch.no_grad():
                self.width: int = self(torch.zeros(1, side, side, 3)).shape[1]
        except Exception as error:  # each architecture and file format has its own
            raise InputError(
                f"timm cannot load {folder} ({first_line(error)}); check its files."
            ) from None

    def forward(self, images: Tensor) -> Tensor:
        pixels = images.float().permute(0, 3, 1, 2)
        if (side := pixels.shape[-1]) != self.side:
            pixels = F.interpolate(pixels, self.side, mode="bicubic", antialias=side > self.side)
        return self.net((pixels - self.mean) / self.deviation).flatten(1).float()


def repository_of(name: str) -> str:
    """Of the weights that timm takes for an architecture without a tag."""
    settings = timm.models.get_pretrained_cfg(name) if timm.is_model(name) else None
    if settings is None or not settings.hf_hub_id:
        known = nearest(name, timm.list_pretrained())
        raise InputError(f"timm has no pretrained {name!r}; did you mean timm:{known}?")
    return settings.hf_hub_id


if __name__ == "__main__":
    try:
        print(json.dumps(repository_of(sys.argv[1])))
    except InputError as error:
        sys.exit(str(error))
