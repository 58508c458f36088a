"""Takes a method's steps: draws each block, hands out its batches, and collects the outputs."""

import time

import numpy as np
import torch

from dialtui.engine.contract import BLOCK_STEPS, Block, Columns, Method, PerStep


class Stepper:
    def __init__(self, method: Method, device: torch.device) -> None:
        self._method, self._device = method, device
        self._block: Block | None = None
        self._draws: dict[str, PerStep] = {}

    def advance(self, step: int, until: int, seconds: float) -> tuple[Block, Columns]:
        """Step on to `until` or the next break, or for `seconds`, whichever comes first."""
        deadline = time.perf_counter() + seconds
        pauses = self._method.pauses
        if step % BLOCK_STEPS == 0 or step in pauses:
            self._method.between(step)
            self._block = None
        block, outputs = self._draw(step), []
        end = min(until, block.first + BLOCK_STEPS, *(pause for pause in pauses if pause > step))
        while step < end:
            batch = {name: draw[step - block.first] for name, draw in self._draws.items()}
            outputs.append({k: v.detach() for k, v in self._method.step(batch).items()})
            step += 1
            if time.perf_counter() > deadline:
                break
        columns = {
            name: torch.stack([output[name] for output in outputs]).cpu().numpy()
            for name in outputs[0]
        }
        return block, columns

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
