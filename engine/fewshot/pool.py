"""Images for the device: kept there where they fit, else read from the cache step by step."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from dialtui.data.images import Images, Rows
from dialtui.engine.contract import PerStep
from dialtui.engine.hardware import Hardware

_UPLOAD_IMAGES = 4096


class Pool:
    def __init__(self, images: Images, hardware: Hardware) -> None:
        self._images, self._device = images, hardware.device
        self._resident: Tensor | None = None
        if hardware.has_room_for(len(images) * 3 * images.side**2):
            shape = (len(images), images.side, images.side, 3)
            resident = torch.empty(shape, dtype=torch.uint8, device=self._device)
            for start in range(0, len(images), _UPLOAD_IMAGES):
                rows = np.arange(start, min(len(images), start + _UPLOAD_IMAGES))
                resident[start : start + len(rows)] = self.take(rows)
            self._resident = resident

    def __len__(self) -> int:
        return len(self._images)

    def take(self, rows: Rows) -> Tensor:
        """[*rows.shape, side, side, 3] bytes."""
        if self._resident is None:
            return torch.from_numpy(self._images.pixels(rows)).to(self._device)
        return self._resident[torch.from_numpy(rows).to(self._device)]

    def per_step(self, rows: Rows) -> PerStep:
        """rows is [step, ...]. A step's images are gathered only when it comes."""
        if self._resident is None:
            return _Read(self, rows)
        return _Gathered(self._resident, torch.from_numpy(rows).to(self._device))


@dataclass(frozen=True)
class _Read:
    pool: Pool
    rows: Rows

    def __getitem__(self, offset: int) -> Tensor:
        return self.pool.take(self.rows[offset])


@dataclass(frozen=True)
class _Gathered:
    images: Tensor
    rows: Tensor

    def __getitem__(self, offset: int) -> Tensor:
        return self.images[self.rows[offset]]
