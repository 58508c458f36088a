"""The training images that a method drops most often."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from dialtui.engine.contract import Columns

SHOWN = 200


def tally_drops(outputs: Columns, images: int, tallies: dict[str, Tensor]) -> None:
    if "query/kept" not in outputs:
        return
    if "drops" not in tallies:
        tallies["drops"] = torch.zeros(3, images, dtype=torch.float64)
    seen, dropped, loss = tallies["drops"].numpy()
    rows = outputs["query/rows"].ravel()
    np.add.at(seen, rows, 1.0)
    np.add.at(dropped, rows, 1.0 - outputs["query/kept"].ravel())
    np.add.at(loss, rows, outputs["query/loss"].ravel().astype(np.float64))


def suspects(tallies: dict[str, Tensor]) -> list[dict[str, Any]]:
    """Most suspect first. Dropped 9 times in 10 ranks above dropped once in once."""
    if "drops" not in tallies:
        return []
    seen, dropped, loss = tallies["drops"].numpy()
    rows = np.flatnonzero(dropped)
    mean_loss = loss[rows] / seen[rows]
    order = np.lexsort((-mean_loss, -dropped[rows] / (seen[rows] + 2)))[:SHOWN]
    return [
        {"row": int(row), "seen": int(seen[row]), "dropped": int(dropped[row]), "loss": round(x, 3)}
        for row, x in zip(rows[order], mean_loss[order].tolist(), strict=True)
    ]
