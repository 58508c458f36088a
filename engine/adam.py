"""Fused Adam as a module."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam(nn.Module):
    """Its moments are buffers, so they are in the method's state_dict and exist from the start.

    torch.optim.Adam keeps them elsewhere, and importing its compiler hooks delays each run.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        betas: tuple[float, float] = (0.9, 0.999),
        weight_decay: float = 0,
    ) -> None:
        super().__init__()
        self._trained = list(parameters)
        self._betas, self._weight_decay = betas, weight_decay
        for number, parameter in enumerate(self._trained):
            self.register_buffer(f"mean{number}", torch.zeros_like(parameter))
            self.register_buffer(f"square{number}", torch.zeros_like(parameter))
            self.register_buffer(f"count{number}", torch.zeros(()))

    def descend(self, loss: Tensor, lr: Tensor | float) -> None:
        """One update of its own parameters, and of no others that the loss depends on."""
        gradients = torch.autograd.grad(loss, self._trained)
        state = list(self.buffers())
        with torch.no_grad():
            adam(
                self._trained,
                list(map(_laid_out_like, gradients, self._trained)),
                state[0::3],
                state[1::3],
                [],
                state[2::3],
                fused=True,
                amsgrad=False,
                beta1=self._betas[0],
                beta2=self._betas[1],
                lr=lr,
                weight_decay=self._weight_decay,
                eps=1e-8,
                maximize=False,
            )


def _laid_out_like(gradient: Tensor, parameter: Tensor) -> Tensor:
    """The fused kernel walks memory in order, whatever the strides say."""
    if gradient.stride() == parameter.stride():
        return gradient
    return torch.empty_like(parameter).copy_(gradient)
