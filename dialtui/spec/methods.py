"""The declaration of each method, learner and backbone, for front ends, which have no torch."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Declaration:
    title: str
    target: str  # "module:Class", imported by the worker
    settings: tuple[str, ...] = ()  # its keys in [method]; it ignores those of the others
    defaults: dict[str, Any] = field(default_factory=dict)  # where they differ from the schema's


@dataclass(frozen=True, kw_only=True)
class MethodDeclaration(Declaration):
    learners: tuple[str, ...] = ("protonet", "fomaml")
    uses_auxiliary: Callable[[Any], bool] = lambda method: False
    cost: float = 1  # of an image in its step, against the plain learner's; for estimates
    is_episodic: bool = True  # else a step is a batch of views, from all classes
    remembers_images: bool = False  # its state has a row for each training image
    knows_wrong_labels: bool = False  # a control, never a contender


_GAMMA = ("gamma", "gamma_start", "gamma_ramp", "threshold")
_AUXILIARY = ("auxiliary_tasks",)
_CRITIC = ("critic_steps", "critic_lr", "critic_penalty")
_METHODS = "dialtui.engine.fewshot.methods"

_CO_TEACHING = MethodDeclaration(
    title="Co-teaching",
    target=f"{_METHODS}.co_teaching:CoTeaching",
    settings=("augment", *_GAMMA, *_AUXILIARY, "peer_data"),
    defaults={"method.gamma_ramp": 0.05},
    cost=2,
    uses_auxiliary=lambda method: method.peer_data == "auxiliary",
)

METHODS = {
    "plain": MethodDeclaration(
        title="Plain", target=f"{_METHODS}.plain:Plain", settings=("augment",)
    ),
    "weight-decay": MethodDeclaration(
        title="Weight decay",
        target=f"{_METHODS}.weight_decay:WeightDecay",
        settings=("augment", "weight_decay"),
    ),
    "spl": MethodDeclaration(
        title="SPL", target=f"{_METHODS}.spl:Spl", settings=("augment", *_GAMMA)
    ),
    "mixup": MethodDeclaration(
        title="MixUp", target=f"{_METHODS}.mixup:MixUp", settings=("augment", "mixup_beta")
    ),
    "co-teaching": _CO_TEACHING,
    "co-teaching-plus": replace(
        _CO_TEACHING, title="Co-teaching+", target=f"{_METHODS}.co_teaching_plus:CoTeachingPlus"
    ),
    "fsr": MethodDeclaration(
        title="FSR",
        target=f"{_METHODS}.fsr:Fsr",
        settings=("augment", "dictionary_size", "trial_lr", "warm_up"),
        learners=("protonet",),
        cost=1.3,
        remembers_images=True,
    ),
    "dial": MethodDeclaration(
        title="DIAL",
        target=f"{_METHODS}.dial:Dial",
        settings=("alpha1", "alpha2", "cleanse", *_GAMMA, *_AUXILIARY, *_CRITIC),
        uses_auxiliary=lambda method: method.alpha1 < 1 or method.alpha2 > 0,
    ),
    "dial-plus": MethodDeclaration(
        title="DIAL+",
        target=f"{_METHODS}.dial_plus:DialPlus",
        settings=(
            "batch",
            "reweigh",
            "scale",
            "deep_loss",
            "pyramid",
            "likeness",
            "test_shift",
            "muon",
        ),
        defaults={
            "train.lr": 0.02,
            "train.lr_ramp": 0.05,
            "train.decay": "linear",
            "eval.validations": 4,  # each shows the net an image six times
            "views.crop": 0.8,
            "views.shift": 0.0625,
            "views.jitter": 0,
            "views.greyscale": 0,
        },
        learners=("protonet",),
        is_episodic=False,
        cost=1.2,
        remembers_images=True,
    ),
    "oracle": MethodDeclaration(
        title="Oracle filter",
        target=f"{_METHODS}.oracle:Oracle",
        settings=("augment",),
        knows_wrong_labels=True,
    ),
}

_BACKBONES = "dialtui.engine.fewshot.backbones"
BACKBONES = {
    "conv4": Declaration(title="Conv-4", target=f"{_BACKBONES}:conv4", settings=("filters",)),
    "resnet12": Declaration(
        title="ResNet-12", target=f"{_BACKBONES}:resnet12", settings=("filters",)
    ),
    "resnet18": Declaration(title="ResNet-18", target=f"{_BACKBONES}:resnet18"),
}
# DIAL+'s settings that reach inside a net, and the backbones in which they can.
INSIDE_BACKBONES = {
    **dict.fromkeys(("deep_loss", "pyramid"), ("conv4", "resnet12")),
    # Elsewhere a convolution may lack a norm, and one more view is dear.
    **dict.fromkeys(("muon", "test_shift"), tuple(BACKBONES)),
}

TIMM = "timm:"
MODEL_FILES = ("config.json", "model.safetensors")  # no pickle is ever read
LEAST_MODEL_SIDE = 112  # smaller images are enlarged, or a model would see only a few patches
PRETRAINED = Declaration(
    title="timm:NAME",
    target="dialtui.engine.fewshot.pretrained_backbone:pretrained",
    settings=("frozen",),
    defaults={"train.lr": 2e-5},  # more would wipe out what it has learned
)

LEARNERS = {
    "protonet": Declaration(title="ProtoNet", target="dialtui.engine.fewshot.protonet:ProtoNet"),
    "fomaml": Declaration(
        title="FOMAML",
        target="dialtui.engine.fewshot.fomaml:Fomaml",
        settings=("inner_steps", "inner_lr", "test_inner_steps"),
        defaults={"method.filters": 32, "episode.tasks": 4, "eval.val_episodes": 100},
    ),
}
