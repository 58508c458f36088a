"""The slips of a first draft, which would otherwise fail obscurely, or pass for a result."""

from collections.abc import Callable
from typing import Any

import torch

from dialtui.engine.adam import Adam
from dialtui.engine.contract import BLOCK_STEPS, Batch, Method, Outputs
from dialtui.errors import InputError


class CheckedStep:
    """Stands in for a plug-in's step, and looks at its first few."""

    def __init__(self, method: Method, step: Callable[[Batch], Outputs]) -> None:
        self._step, self._left = step, min(BLOCK_STEPS, method.spec.train.steps)
        # An optimiser counts its steps, even where every query has been dropped.
        optimisers = (part for part in method.modules() if isinstance(part, Adam))
        self._state = [*method.parameters(), *(b for o in optimisers for b in o.buffers())]
        self._before = [tensor.detach().clone() for tensor in self._state]

    def __call__(self, batch: Batch) -> Outputs:
        if not self._left:
            return self._step(batch)
        outputs, self._left = checked(self._step(batch)), self._left - 1
        if not self._left and all(map(torch.equal, self._before, self._state)):
            raise InputError(
                'The plug-in changes no weight; call self.optimiser.descend(loss, batch["lr"]).'
            )
        return outputs


def checked(outputs: Any) -> Outputs:
    if not isinstance(outputs, dict) or "loss/total" not in outputs:
        raise InputError('The plug-in\'s step must return a dict that holds "loss/total".')
    for name, value in outputs.items():
        if not torch.is_tensor(value):
            found = f"a {type(value).__name__}"
        elif value.ndim and not name.startswith(("query/", "task/")):
            found = f"of shape {list(value.shape)}"
        else:
            continue
        raise InputError(f'The plug-in\'s "{name}" is {found}; return a scalar tensor.')
    return outputs
