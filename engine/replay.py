"""A method's step, recorded once as a CUDA graph, which spares launching each of its kernels."""

from collections.abc import Callable

import torch

from dialtui.engine.contract import Batch, Method, Outputs
from dialtui.engine.plugin_checks import checked

Step = Callable[[], Outputs]
# Gives a function that repeats the step's kernels on the same memory, and the outputs in it.
Capture = Callable[[Step], tuple[Callable[[], None], Outputs]]

_WARM_UP_STEPS = 3  # in which cuDNN chooses its kernels and the libraries take their workspaces


def cuda_graph(step: Step) -> tuple[Callable[[], None], Outputs]:
    graph, usual, stream = torch.cuda.CUDAGraph(), torch.cuda.current_stream(), torch.cuda.Stream()
    stream.wait_stream(usual)
    try:
        torch.cuda.set_stream(stream)
        for _ in range(_WARM_UP_STEPS):
            step()
        # A step that waits for a value fails here, and cleanly, as it would not within a capture.
        torch.cuda.set_sync_debug_mode("error")
        step()
        torch.cuda.set_sync_debug_mode("default")
        # "thread_local", since the heartbeat's thread asks about memory meanwhile.
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            outputs = step()
    finally:
        torch.cuda.set_sync_debug_mode("default")
        torch.cuda.set_stream(usual)
        torch.cuda.synchronize()
    return graph.replay, outputs


class Replay:
    """Stands in for method.step. Recording leaves the method as it was."""

    def __init__(self, method: Method, example: Batch, capture: Capture) -> None:
        self._inputs = {name: tensor.clone() for name, tensor in example.items()}
        before = {name: tensor.clone() for name, tensor in method.state_dict().items()}
        try:
            self._repeat, self._outputs = capture(
                lambda: {k: v.detach() for k, v in checked(method.step(self._inputs)).items()}
            )
        finally:
            method.load_state_dict(before)

    def __call__(self, batch: Batch) -> Outputs:
        for name, tensor in self._inputs.items():
            tensor.copy_(batch[name])
        self._repeat()
        return self._outputs
