"""Takes a method's steps: draws each block, hands out its batches, and collects the outputs."""

import time
from collections.abc import Callable

import numpy as np
import torch

from dialtui.engine.contract import BLOCK_STEPS, Batch, Block, Columns, Method, Outputs, PerStep
from dialtui.engine.plugin_checks import CheckedStep
from dialtui.engine.replay import Capture, Replay, cuda_graph


class Stepper:
    def __init__(self, method: Method, device: torch.device) -> None:
        """The method's checkpoint must be loaded by now."""
        self._method, self._device = method, device
        self._block: Block | None = None
        self._draws: dict[str, PerStep] = {}
        self.step: Callable[[Batch], Outputs] = method.step
        if device.type == "cuda" and all(getattr(m, "capturable", True) for m in method.modules()):
            try:
                self.record(cuda_graph)
            except RuntimeError as error:
                print(f"The step runs without a CUDA graph, and so slower: {error}", flush=True)
        if method.spec.has_effect("method.plugins") and method.spec.method.plugins:
            self.step = CheckedStep(method, self.step)

    def record(self, capture: Capture) -> None:
        self._draw(0)
        self.step = Replay(self._method, self._batch(0), capture)

    def advance(self, step: int, until: int, seconds: float) -> tuple[Block, Columns]:
        """Step on to `until` or the next break, or for `seconds`, whichever comes first."""
        deadline = time.perf_counter() + seconds
        pauses = self._method.pauses
        if step % BLOCK_STEPS == 0 or step in pauses:
            self._method.between(step)
            self._block = None
        block, outputs = self._draw(step), []
        end = min(until, block.first + BLOCK_STEPS, *(pause for pause in pauses if pause > step))
        for offset in range(step - block.first, end - block.first):
            # Copies, since an output may be state that the next step changes.
            outputs.append(
                {k: v.detach().clone() for k, v in self.step(self._batch(offset)).items()}
            )
            if time.perf_counter() > deadline:
                break
        return block, {
            name: torch.stack([output[name] for output in outputs]).cpu().numpy()
            for name in outputs[0]
        }

    def _batch(self, offset: int) -> Batch:
        return {name: draw[offset] for name, draw in self._draws.items()}

    def _draw(self, step: int) -> Block:
        spec = self._method.spec
        block = Block(spec.seed, step - step % BLOCK_STEPS, spec.train.steps, spec.train.first_step)
        if block != self._block:
            self._block = block
            self._draws = {
                name: torch.from_numpy(draw).to(self._device)
                if isinstance(draw, np.ndarray)
                else draw
                for name, draw in self._method.draw(block).items()
            }
        return block
