"""An experiment's [method] table."""

from collections import ChainMap
from typing import TYPE_CHECKING, Any, Literal

from pydantic import ConfigDict, Field, model_validator

from dialtui.errors import InputError
from dialtui.spec.methods import (
    BACKBONES,
    INSIDE_BACKBONES,
    LEARNERS,
    METHODS,
    PRETRAINED,
    TIMM,
    Declaration,
    MethodDeclaration,
)
from dialtui.spec.plugins import Plugin, stored_plugin
from dialtui.spec.problems import shown, suggestion
from dialtui.spec.section import Section

if TYPE_CHECKING:
    LearnerName = str
else:
    LearnerName = Literal[*LEARNERS]

_ALWAYS_READ = ("name", "learner", "backbone", "plugins")


class Method(Section):
    model_config = ConfigDict(extra="allow")  # the settings of plug-ins, checked below

    name: str = "dial"
    """How wrong labels are handled."""
    learner: LearnerName = "protonet"
    """How a task is solved from its support set."""
    backbone: str = "conv4"
    """The feature extractor. timm:NAME is a pretrained one, from the model hub or a folder."""
    frozen: bool = True
    """Keep a pretrained backbone as it is, and train only a linear layer on its features."""
    plugins: list[str] = []
    """The stored plug-ins that it uses. Filled in by --plugin."""
    filters: int = Field(64, ge=1, le=1024)
    """Channels of each Conv-4 block, and of ResNet-12's first."""
    alpha1: float = Field(0.5, ge=0, le=1)
    """α1, the weight of the primary loss. The auxiliary loss gets 1 - α1."""
    alpha2: float = Field(0.2, ge=0, le=100)
    """α2, the weight of the critic's Wasserstein estimate."""
    gamma: float = Field(0.5, ge=0, lt=1)
    """γ, the share of each task's queries that is dropped, highest loss first."""
    gamma_start: float = Field(0, ge=0, lt=1)
    """γ at the start of its ramp."""
    gamma_ramp: float = Field(0, ge=0, le=1)
    """The share of training over which γ moves from gamma_start to gamma."""
    threshold: float | None = Field(None, gt=0)
    """Drop the queries whose loss reaches this, instead of a share γ."""
    cleanse: Literal["both", "primary", "auxiliary", "none"] = "both"
    """Which tasks are cleansed."""
    auxiliary_tasks: int = Field(1, ge=1, le=1000)
    """Auxiliary tasks in a step."""
    critic_steps: int = Field(1, ge=1, le=100)
    """Updates of the critic in a step."""
    critic_lr: float = Field(1e-3, gt=0, le=1)
    """The critic's learning rate."""
    critic_penalty: float = Field(10, gt=0, le=1e6)
    """The weight of the critic's gradient penalty."""
    peer_data: Literal["auxiliary", "primary"] = "auxiliary"
    """What co-teaching's second net trains on. "primary" is the classic form."""
    augment: bool = False
    """Train on a view of each primary image, instead of the image itself."""
    weight_decay: float = Field(5e-4, ge=0, le=100)
    """λ of the penalty λ/2 times the squared weights."""
    mixup_beta: float = Field(1, gt=0, le=1000)
    """MixUp's blend is drawn from Beta(this, this)."""
    dictionary_size: int = Field(10, ge=1, le=1000)
    """Images of each class in FSR's dictionary."""
    trial_lr: float = Field(0.1, gt=0, le=100)
    """The rate of FSR's trial step on the prototypes."""
    warm_up: float = Field(0.1, ge=0, le=1)
    """The share of training in which FSR weights all queries alike."""
    batch: int = Field(128, ge=2, le=20_000)
    """Images in a step."""
    reweigh: bool = True
    """Estimate the share of wrong labels, and weigh each by the chance that it is right."""
    scale: float = Field(8, gt=0, le=1000)
    """Cosines are multiplied by this to give logits."""
    deep_loss: float = Field(0.5, ge=0, le=100)
    """The weight of a second classifier, on the block before the last."""
    pyramid: bool = True
    """Tell new classes apart by the last three blocks' features, instead of the last one's."""
    likeness: float = Field(0.7, ge=0, le=100)
    """The weight, beside those features, of an image's cosines to the training classes."""
    test_shift: float = Field(0.0625, ge=0, le=0.5)
    """Average an image's features with those of copies moved each way by this share of its side."""
    muon: bool = True
    """Move convolutions by orthogonalised steps, instead of by AdamW."""
    inner_steps: int = Field(5, ge=1, le=1000)
    """FOMAML's SGD steps on a training task's support set."""
    inner_lr: float = Field(0.01, gt=0, le=100)
    """FOMAML's rate for those steps."""
    test_inner_steps: int = Field(10, ge=1, le=1000)
    """FOMAML's SGD steps in validation and test."""

    @model_validator(mode="before")
    @classmethod
    def _with_its_plugins(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Only the plug-ins in use are kept, so other methods of a sweep share their runs."""
        table = {key: value for key, value in given.items() if key in cls.model_fields}
        digests = table.pop("plugins", [])
        plugins = [
            stored_plugin(str(d)) for d in (digests if isinstance(digests, list) else [digests])
        ]
        used: dict[str, Plugin] = {}
        for key, built_in in (("name", METHODS), ("backbone", BACKBONES)):
            owners = {name: plugin for plugin in reversed(plugins) for name in plugin.offers(key)}
            table[key] = _chosen(
                key, table.get(key, cls.model_fields[key].default), [*built_in, *owners]
            )
            if plugin := owners.get(table[key]):
                used[plugin.digest] = plugin
                own = plugin.settings_from(given)
                table |= {
                    name: own[name]
                    for name in plugin.offers(key)[table[key]].settings
                    if name in own
                }
        return table | {"plugins": list(used)}

    @property
    def declaration(self) -> MethodDeclaration:
        offered = (stored_plugin(digest).methods for digest in self.plugins)
        return ChainMap(METHODS, *offered)[self.name]

    @property
    def backbone_declaration(self) -> Declaration:
        offered = (stored_plugin(digest).backbones for digest in self.plugins)
        return ChainMap(BACKBONES, *offered).get(self.backbone, PRETRAINED)

    @property
    def is_pretrained(self) -> bool:
        return self.backbone.startswith(TIMM)

    @property
    def uses_auxiliary(self) -> bool:
        return self.declaration.uses_auxiliary(self)

    @property
    def augments_primary(self) -> bool:
        return not self.declaration.is_episodic or (self.augment and self.reads("augment"))

    def reads(self, name: str) -> bool:
        """False for the keys of other methods, learners and backbones."""
        if self.backbone not in INSIDE_BACKBONES.get(name, (self.backbone,)):
            return False
        own = (self.declaration, LEARNERS[self.learner], self.backbone_declaration)
        return name in _ALWAYS_READ or any(name in declared.settings for declared in own)


def _chosen(key: str, given: Any, known: list[str]) -> str:
    text = str(given).strip()
    if key == "backbone" and text.lower().startswith(TIMM) and text[len(TIMM) :]:
        return TIMM + text[len(TIMM) :]
    if text.lower() not in known:
        others = [PRETRAINED.title] * (key == "backbone")
        raise InputError(
            f"method.{key} cannot be {shown(given)}; {suggestion(text, [*known, *others])} "
            "One of your own needs --plugin FILE.",
            f"method.{key}",
        )
    return text.lower()
