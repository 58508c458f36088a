"""Fused Adam as a module."""

from collections.abc import Iterable, Sequence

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
        decoupled: bool = False,  # which makes it AdamW
        clip: float | None = None,  # the gradient's largest norm
    ) -> None:
        super().__init__()
        self._trained = [parameter for parameter in parameters if parameter.requires_grad]
        self._betas, self._weight_decay = betas, weight_decay
        self._decoupled, self._clip = decoupled, clip
        for number, parameter in enumerate(self._trained):
            for name, state in self._kept_for(parameter).items():
                self.register_buffer(f"{name}{number}", state)

    def descend(self, loss: Tensor, lr: Tensor | float) -> None:
        """One update of its own parameters, and of no others that the loss depends on."""
        gradients = list(
            map(
                _laid_out_like,
                torch.autograd.grad(loss, self._trained, materialize_grads=True),
                self._trained,
            )
        )
        with torch.no_grad():
            if self._clip is not None:
                norm = nn.utils.get_total_norm(gradients, foreach=True)
                gradients = list(torch._foreach_mul(gradients, (self._clip / norm).clamp(max=1)))
            self._update(range(len(gradients)), gradients, lr)

    def _kept_for(self, parameter: Tensor) -> dict[str, Tensor]:
        mean, square = torch.zeros_like(parameter), torch.zeros_like(parameter)
        return {"mean": mean, "square": square, "count": torch.zeros(())}

    def _update(self, numbers: Sequence[int], gradients: list[Tensor], lr: Tensor | float) -> None:
        means, squares, counts = (
            [getattr(self, f"{name}{number}") for number in numbers]
            for name in ("mean", "square", "count")
        )
        adam(
            [self._trained[number] for number in numbers],
            [gradients[number] for number in numbers],
            means,
            squares,
            [],
            counts,
            fused=True,
            decoupled_weight_decay=self._decoupled,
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
