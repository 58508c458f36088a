"""The slips of a first draft, which would otherwise fail obscurely, or pass for a result."""

from typing import Any

import torch

from dialtui.engine.contract import BLOCK_STEPS, Batch, Method, Outputs
from dialtui.errors import InputError


class CheckedStep:
    """Stands in for a plug-in's step, and looks at its first few."""

    def __init__(self, method: Method) -> None:
        self._method, self._left = method, min(BLOCK_STEPS, method.spec.train.steps)
        self._before = [weight.detach().clone() for weight in method.parameters()]

    def __call__(self, batch: Batch) -> Outputs:
        outputs = self._method.step(batch)
        if self._left:
            _check_outputs(outputs)
            self._left -= 1
        if not self._left and (before := self._before):
            self._before = []
            if all(map(torch.equal, before, self._method.parameters())):
                raise InputError(
                    'The plug-in changes no weight; call self.optimiser.descend(loss, batch["lr"]).'
                )
        return outputs


def _check_outputs(outputs: Any) -> None:
    if not isinstance(outputs, dict) or "loss/total" not in outputs:
        raise InputError('The plug-in\'s step must return a dict that holds "loss/total".')
    for name, value in outputs.items():
        if not torch.is_tensor(value):
            found = f"a {type(value).__name__}"
        elif value.ndim and not name.startswith("query/"):
            found = f"of shape {list(value.shape)}"
        else:
            continue
        raise InputError(f'The plug-in\'s "{name}" is {found}; return a scalar tensor.')
