"""Conv-4's first block, without ever holding its full-size activations.

Layer by layer, this block moves more memory than the rest of the net together, for a seventh of
the arithmetic.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_WINDOWS_AT_ONCE = 25_600  # on a CPU, so that they stay in its cache


class FirstBlock(nn.Sequential):
    """The same function as its layers: convolution, BatchNorm, 2x2 max-pooling and ReLU."""

    def forward(self, images: Tensor) -> Tensor:
        conv, norm, *_ = self
        count, _, side, _ = images.shape
        if side % 2 or not isinstance(norm, nn.BatchNorm2d):
            return super().forward(images)
        assert isinstance(conv, nn.Conv2d)
        where = images.device.type
        kind = torch.get_autocast_dtype(where) if torch.is_autocast_enabled(where) else images.dtype
        with torch.autocast(where, enabled=False):
            # A pooled value depends on a 4x4 window, where the filter lies in one of four corners.
            rows = F.pad(images.permute(0, 2, 3, 1), (0, 0, 1, 1, 1, 1)).flatten(2)
            windows = rows.unfold(2, 12, 6).unfold(1, 4, 2).mT.reshape(-1, 48)
            padded = F.pad(conv.weight.permute(2, 3, 1, 0), (0, 0, 0, 0, 1, 1, 1, 1))
            corners = torch.stack([padded[y : y + 4, x : x + 4] for y in (0, 1) for x in (0, 1)])
            corners = corners.flatten(1, 3)  # [corner, 48, filter]

            mean, variance = _statistics(windows, corners, norm)
            scale = norm.weight * torch.rsqrt(variance + norm.eps)
            a, b, c, d = corners * scale
            gaps = torch.stack([a - b, c - d, b - d, d]).to(kind).unbind()
            shift = (norm.bias - mean * scale).to(kind)
            parts = windows.split(_WINDOWS_AT_ONCE if images.is_cpu else len(windows))
            pooled = [_highest(part.to(kind), *gaps).add_(shift).relu_() for part in parts]
        joined = torch.cat(pooled) if len(pooled) > 1 else pooled[0]
        return joined.view(count, side // 2, side // 2, -1).permute(0, 3, 1, 2)


def _highest(windows: Tensor, a_b: Tensor, c_d: Tensor, b_d: Tensor, d: Tensor) -> Tensor:
    """max(a, b) is b + relu(a - b), and a difference of responses is that to a difference."""
    over_b, over_d = (windows @ a_b).relu_(), (windows @ c_d).relu_()
    over_cd = (over_b - over_d).addmm_(windows, b_d).relu_()
    return (over_cd + over_d).addmm_(windows, d)


def _statistics(windows: Tensor, corners: Tensor, norm: nn.BatchNorm2d) -> tuple[Tensor, Tensor]:
    """The responses are linear in the windows, so their moments follow from the windows' own."""
    assert norm.running_mean is not None and norm.running_var is not None and norm.momentum
    if not norm.training:
        return norm.running_mean, norm.running_var
    first, second = windows.sum(0) / len(windows), windows.T @ windows / len(windows)
    mean = (first @ corners).mean(0)
    variance = (((second @ corners) * corners).sum(1).mean(0) - mean.square()).relu()
    with torch.no_grad():
        norm.get_buffer("num_batches_tracked").add_(1)
        norm.running_mean.lerp_(mean, norm.momentum)
        norm.running_var.lerp_(variance / (1 - 1 / (4 * len(windows))), norm.momentum)
    return mean, variance
