"""Roughly the most memory that a run needs, so that those beside it leave room."""

from dialtui.catalogue.datasets import KNOWN
from dialtui.spec.methods import LEAST_MODEL_SIDE
from dialtui.spec.schema import RunSpec

_AT_REST = 700_000_000  # torch itself, or its context on a GPU
_BYTES_A_UNIT = {"conv4": 30, "resnet12": 130, "resnet18": 40}  # of pixels x filters
_BYTES_A_POINT = 60  # for each unit of width, in each block
_BYTES_A_WEIGHT = 32  # with its gradient, moments and best copy
_BYTES_STORED = 24  # for each point of a training task


def memory_needed(spec: RunSpec) -> int:
    return _AT_REST + (_regression if spec.mode == "regression" else _fewshot)(spec)


def image_side(spec: RunSpec) -> int:
    known = KNOWN.get(spec.data.primary)
    return spec.data.image_size or (known.image_size if known else 84)


def _fewshot(spec: RunSpec) -> int:
    method = spec.method
    a_unit = _BYTES_A_UNIT.get(method.backbone, max(_BYTES_A_UNIT.values()))
    side = max(image_side(spec), LEAST_MODEL_SIDE * method.is_pretrained)
    an_image = side**2 * method.filters * a_unit
    return int(an_image * spec.images_a_step * method.declaration.cost)


def _regression(spec: RunSpec) -> int:
    tasks, model = spec.tasks, spec.model
    a_task = _BYTES_A_POINT * model.width * (1 + model.depth)
    a_point = tasks.batch * a_task + tasks.count * _BYTES_STORED
    return (tasks.context + tasks.targets) * a_point + model.weights * _BYTES_A_WEIGHT
