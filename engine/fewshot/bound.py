"""Measures what the DIAL paper's bounds need from a run: python -m ...bound RUN. Prints JSON."""

import json
import sys
from typing import Any

import torch

from dialtui.data.library import Library
from dialtui.engine.checkpoint import load_tested_method
from dialtui.engine.contract import BLOCK_STEPS, Block
from dialtui.engine.fewshot.cleansing import Cleansing
from dialtui.engine.fewshot.episodic import Episodic
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.fewshot.tasks import query_labels, query_losses
from dialtui.engine.hardware import find_device, native_hardware
from dialtui.errors import InputError
from dialtui.runs.folder import Run


def measure(run: Run) -> dict[str, Any]:
    """Of the weights that were tested."""
    request, device = run.request(), find_device("auto")
    inputs = Library().inputs(request.spec)
    request.check_inputs(inputs.fingerprints)
    hardware = native_hardware(device)
    hardware.activate()
    mode = FewShot(request.spec, inputs, hardware)
    method = mode.build()
    assert isinstance(method, Episodic)
    initial = _weights(method)
    load_tested_method(run, method)
    return {
        "risks": _risks(method, device),
        "squared_shift": (_weights(method) - initial).square().sum().item(),
        "weights": len(initial),
        "auxiliary_images": len(inputs.auxiliary or ()),
        **mode.inspect(method.predictor()),
    }


def _weights(method: Episodic) -> torch.Tensor:
    return torch.cat([weight.detach().flatten() for weight in method.net.parameters()]).double()


@torch.no_grad()
def _risks(method: Episodic, device: torch.device) -> dict[str, dict[str, float]]:
    """The share of queries misclassified in the run's last block of tasks, by the given labels."""
    train, predictor = method.spec.train, method.predictor()
    first = max(0, train.steps - 1) // BLOCK_STEPS * BLOCK_STEPS
    draws = method.draw(Block(method.spec.seed, first, train.steps, train.first_step))
    counts: dict[str, torch.Tensor] = {}
    for offset in range(BLOCK_STEPS):
        batch = {name: torch.as_tensor(d[offset], device=device) for name, d in draws.items()}
        for kind, tasks in zip(("primary", "auxiliary"), method.tasks(batch), strict=False):
            encoded = (predictor.encode(x.flatten(0, -4)).unflatten(0, x.shape[:-3]) for x in tasks)
            logits = predictor(*encoded)
            wrong = logits.argmax(-1) != query_labels(logits)
            kept = torch.ones_like(wrong)
            if isinstance(method, Cleansing):
                kept = method.cleanse(kind, query_losses(logits), batch)
            tally = torch.stack([torch.ones_like(wrong), wrong, kept, wrong & kept]).sum((1, 2))
            counts[kind] = counts.get(kind, 0) + tally
    return {
        kind: {
            "all": wrong / queries,
            "kept": wrong_kept / max(1, kept),
            "dropped": 1 - kept / queries,
        }
        for kind, (queries, wrong, kept, wrong_kept) in ((k, c.tolist()) for k, c in counts.items())
    }


if __name__ == "__main__":
    try:
        print(json.dumps(measure(Run(sys.argv[1]))))
    except InputError as error:
        sys.exit(str(error))
