"""Pictures of a regression run before it starts: its pacing, and a task with its noise."""

from typing import Any

import numpy as np

from dialtui.data.regression.families import draw_functions
from dialtui.data.regression.inputs import RegressionInputs
from dialtui.data.regression.noise import unit_noise
from dialtui.streams import stream
from dialtui.ui.plots.figure import Figure, Layer, LegendEntry
from dialtui.ui.plots.scales import SHARE, steps_axis
from dialtui.ui.plots.task import task_figure

_GRID = 120


def pacing_figure(inputs: RegressionInputs) -> Figure:
    """What a short run never reaches is drawn in grey, beyond its end."""
    pacing, steps = inputs.pacing, inputs.spec.train.steps
    x = steps_axis(0, max(steps, pacing.end))
    at = np.linspace(x.low, x.high, 4 * _GRID).round()
    kept = np.array([pacing.epoch_at(int(step)).kept for step in at]) / inputs.training_tasks
    shares, is_reached = SHARE.placed(kept, log=False), at < steps
    layers = [Layer(at, shares, "muted"), Layer(at[is_reached], shares[is_reached], "first")]
    whole = f"all from step {pacing.end:,}" if pacing.end else "all, with no pacing"
    legend = [LegendEntry("", "first", "tasks kept:", whole)]
    is_short = pacing.end >= max(steps, 1)
    return Figure(x, SHARE.around(0, 1), layers, legend, cursor=steps if is_short else None)


def noisy_task_figure(inputs: RegressionInputs) -> Figure:
    """With the most noise that training adds. A series is standardised, as it is for that."""
    tasks, random = inputs.spec.tasks, stream(inputs.spec.seed, "preview")
    task: dict[str, Any] = {"noise": tasks.noise if tasks.noisy_share else 0}
    if series := inputs.splits.get("train"):
        points = random.permutation(series.points[: series.sizes[0]])[: tasks.context]
        x, y = ((points - inputs.scale[0]) / inputs.scale[1]).T
    else:
        x, task["x"] = random.uniform(-1, 1, tasks.context), np.linspace(-1, 1, _GRID)
        values = draw_functions(tasks, np.hstack([x, task["x"]]).astype(np.float32)[None], random)
        y, task["truth"] = np.split(values[0], [len(x)])
    y = y + task["noise"] * unit_noise(tasks.noise_kind, y.shape, random)
    return task_figure(task | {"context_x": x, "context_y": y})
