"""Whether a finished ProtoNet run predicts as easyfsl does, on the same weights and episodes."""

import argparse
import itertools
import sys

import torch
from easyfsl.methods import PrototypicalNetworks
from step import textbook_conv4

from dialtui.data.library import Library
from dialtui.engine.checkpoint import load_checkpoint
from dialtui.engine.fewshot.evaluation import Examiner
from dialtui.engine.fewshot.mode import FewShot
from dialtui.engine.hardware import Hardware
from dialtui.runs import history

CPU = Hardware(torch.device("cpu"), "float32", 1)


def peer_with_weights_of(net):
    backbone = textbook_conv4()
    for block, start in zip(backbone[:4], range(0, 16, 4), strict=True):
        block[0].load_state_dict({"weight": net.layers[start].weight, "bias": torch.zeros(64)})
        block[1].load_state_dict(net.layers[start + 1].state_dict())
    return PrototypicalNetworks(backbone).eval()


def as_peer_takes(images):
    return images.permute(0, 3, 1, 2).contiguous() / 127.5 - 1


@torch.no_grad()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="the id of a run with Conv-4 of 64 filters")
    parser.add_argument("--episodes", type=int, default=200)
    args = parser.parse_args()
    (run,) = history.find(args.run).runs
    spec = run.request().spec
    inputs = Library().inputs(spec)
    method = FewShot(spec, inputs, CPU).build()
    method.load_state_dict(load_checkpoint(run.checkpoint_path)[1]["best"])
    ours, theirs = method.predictor(), peer_with_weights_of(method.net)
    examiner, differing = Examiner(spec, inputs.test, "test", args.episodes, CPU), 0
    for shots in spec.eval.shots:
        drawn = (zip(e.support, e.queries, strict=True) for e in examiner.episodes(shots))
        labels, same = torch.arange(spec.eval.ways).repeat_interleave(shots), []
        for rows in itertools.chain.from_iterable(drawn):
            support, queries = (
                torch.from_numpy(inputs.test.images.pixels(r.ravel())) for r in rows
            )
            scores = ours(
                ours.encode(support).unflatten(0, (1, -1, shots)), ours.encode(queries)[None]
            )
            theirs.process_support_set(as_peer_takes(support), labels)
            same += (scores[0].argmax(1) == theirs(as_peer_takes(queries)).argmax(1)).tolist()
        print(f"{shots}-shot: {sum(same):,} of {len(same):,} predictions are equal")
        differing += len(same) - sum(same)
    sys.exit(differing > 0)


if __name__ == "__main__":
    main()
