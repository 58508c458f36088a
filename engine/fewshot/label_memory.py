"""What a classifier has lately thought of each training image, and what its label is then worth."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_REMEMBERED = 8  # classes for each image, so that memory does not grow with their number
_FADING = 0.5  # at each meeting
_RATE_SMOOTHING = 0.02
_RATES = (1e-4, 0.7)
# Scaled cosines are less sure than they could be. At 2, hard images would pass for wrong ones.
_SHARPNESS = 1.4


class LabelMemory(nn.Module):
    rate: Tensor  # the estimated share of wrong labels
    classes: Tensor  # [image, remembered]: the given one, and the likeliest
    votes: Tensor
    rest: Tensor  # [image, 1], the mean vote of the other classes

    def __init__(self, images: int, classes: int) -> None:
        super().__init__()
        shape = (images, min(classes, _REMEMBERED))
        self.register_buffer("rate", torch.zeros(()))
        self.register_buffer("classes", torch.zeros(shape, dtype=torch.int32))
        self.register_buffer("votes", torch.zeros(shape))
        self.register_buffer("rest", torch.zeros(images, 1))

    def weigh(self, rows: Tensor, labels: Tensor, logits: Tensor, trust: Tensor) -> Tensor:
        """The chance that each label is right, by Bayes' rule."""
        count = logits.shape[1]
        self.rate.lerp_(wrong_share(logits, labels), _RATE_SMOOTHING)
        rate = (trust * self.rate).clamp(_RATES[0], _RATES[1] * (1 - 1 / count))
        is_given = labels[:, None] == torch.arange(count, device=labels.device)
        votes = logits.softmax(1) + _FADING * self._recall(rows, count)
        self._remember(rows, votes, is_given)
        joint = votes**_SHARPNESS * torch.where(is_given, 1 - rate, rate / (count - 1))
        return (F.normalize(joint, p=1) * is_given).sum(1)

    def _recall(self, rows: Tensor, count: int) -> Tensor:
        return (
            self.rest[rows]
            .repeat(1, count)
            .scatter_(1, self.classes[rows].long(), self.votes[rows])
        )

    def _remember(self, rows: Tensor, votes: Tensor, is_given: Tensor) -> None:
        classes = votes.masked_fill(is_given, torch.inf).topk(self.votes.shape[1]).indices
        others = max(1, votes.shape[1] - classes.shape[1])
        self.classes[rows], self.votes[rows] = classes.int(), votes.gather(1, classes)
        self.rest[rows] = votes.scatter(1, classes, 0).sum(1, keepdim=True) / others


def wrong_share(logits: Tensor, labels: Tensor) -> Tensor:
    """A right label is hardly ever in the lower half of the ranking, and a wrong one half the time.

    That needs only a net that ranks the true class high, not one that puts it first.
    """
    count = logits.shape[1]
    above = (logits > logits.gather(1, labels[:, None])).sum(1)
    return (above >= count - count // 2).float().mean() * (count - 1) / (count // 2)
