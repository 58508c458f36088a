"""A training step of the poster's latent NP, ours beside the neuralprocesses package's.

Both have about 106,000 parameters, and take a clipped AdamW step on the evidence lower bound of 128
stored Fourier tasks, with 64 context points, 32 targets and one latent sample.
"""

import argparse
import sys

import torch
from rounds import milliseconds_a_step, our_steps, race

from dialtui.data.library import Library
from dialtui.engine.hardware import Hardware, find_device, native_precision
from dialtui.engine.regression.mode import Regression
from dialtui.engine.regression.tasks import TaskSet
from dialtui.processes import usable_cores
from dialtui.spec.settings import resolve
from dialtui.streams import stream

SPEC = resolve({"mode": "regression", "tasks.count": 12_800})
PEER = "neuralprocesses"


def peer_steps(device):
    import neuralprocesses.torch as nps

    torch.set_num_threads(usable_cores())
    tasks = SPEC.tasks
    stored = TaskSet.generated(tasks, tasks.count, stream(0, "tasks"))
    x, y = (torch.from_numpy(v).view(tasks.count, 1, -1).to(device) for v in (stored.x, stored.y))
    # As in ours, most weights are in the decoder, which sees the fewest points.
    model = nps.construct_gnp(
        dim_embedding=64,
        dim_lv=32,
        width=124,
        num_enc_layers=1,
        num_dec_layers=5,
        likelihood="het",
    ).to(device)
    print(f"{sum(p.numel() for p in model.parameters()):,} parameters", file=sys.stderr)
    optimiser = torch.optim.AdamW(model.parameters())
    sizes = (tasks.context, tasks.targets)
    while True:
        rows = torch.randint(tasks.count, (tasks.batch,), device=device)
        (known_x, asked_x), (known_y, asked_y) = (v[rows].split(sizes, -1) for v in (x, y))
        bound = nps.elbo(model, known_x, known_y, asked_x, asked_y, normalise=True)
        optimiser.zero_grad()
        (-bound.mean()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        bound.mean().item()
        yield 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--only", help=argparse.SUPPRESS)
    args = parser.parse_args()
    device = find_device(args.device)
    if args.only is None:
        print(f"A latent NP's step on {device}")
        targets = {"float32": 0, native_precision(device): 2}
        sys.exit(race(__file__, ["--device", args.device], PEER, targets)[1])
    if args.only == PEER:
        steps = peer_steps(device)
    else:
        hardware = Hardware(device, args.only, usable_cores())
        hardware.activate()
        steps = our_steps(Regression(Library().regression_inputs(SPEC), hardware), device)
    print(milliseconds_a_step(steps))


if __name__ == "__main__":
    main()
