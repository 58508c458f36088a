"""How well a method's drops match the injected noise. Nothing here reaches the method."""

from collections import deque
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from dialtui.engine.contract import Columns

_BINS = 24
_HIGHEST_LOSS = 6  # the last bin takes the long tail, which would squeeze the cut out of sight
_RECENT_STEPS = 50


class CleansingStatistics:
    def __init__(self, noise_is_known: bool) -> None:
        self._known = noise_is_known
        self._recent: deque[tuple[NDArray[Any], ...]] = deque(maxlen=_RECENT_STEPS)

    def observe(
        self, outputs: Columns, wrong: NDArray[np.bool_], tallies: dict[str, Tensor]
    ) -> Columns:
        """`wrong` says of each query [step, task, query] whether its label is."""
        losses = outputs["query/loss"]
        dropped = ~outputs.get("query/kept", np.ones_like(wrong))
        self._recent.extend(zip(losses, wrong, dropped, strict=True))
        if "query/kept" not in outputs:
            return {}
        masks = np.stack([np.ones_like(wrong), dropped, wrong, dropped & wrong])
        counts = masks.reshape(4, len(wrong), -1).sum(-1)
        tallies["cleansing"] = tallies.get("cleansing", 0) + torch.from_numpy(counts.sum(1))
        return {f"cleansing/{name}": share for name, share in self._shares(counts).items()}

    def totals(self, tallies: dict[str, Tensor]) -> dict[str, float]:
        """Over the whole run."""
        shares = self._shares(tallies["cleansing"].numpy()) if "cleansing" in tallies else {}
        return {f"cleansing_{name}": float(x) for name, x in shares.items() if np.isfinite(x)}

    def histogram(self) -> dict[str, Any] | None:
        """Recent losses of right and wrong labels, and the typical lowest loss that was dropped."""
        if not self._recent:
            return None
        losses, wrong, dropped = map(np.concatenate, zip(*self._recent, strict=True))
        edges = np.linspace(0, np.clip(np.quantile(losses, 0.98), 1e-3, _HIGHEST_LOSS), _BINS + 1)
        shown = np.clip(losses, 0, edges[-1])
        cuts = np.where(dropped, losses, np.inf).min(-1)[dropped.any(-1)]
        return {
            "edges": edges.tolist(),
            "right": np.histogram(shown[~wrong], edges)[0].tolist(),
            "wrong": np.histogram(shown[wrong], edges)[0].tolist() if self._known else None,
            "cut": float(np.median(cuts)) if len(cuts) else None,
        }

    def _shares(self, counts: NDArray[np.int64]) -> Columns:
        queries, dropped, wrong, caught = counts
        shares = {"dropped": dropped / queries}
        if self._known:
            with np.errstate(invalid="ignore"):
                shares |= {"precision": caught / dropped, "recall": caught / wrong}
            shares["chance"] = wrong / queries
        return shares
