"""The settings of one run. This model drives validation, --set, the form and the reference."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dialtui.errors import InputError
from dialtui.spec.method_table import Method
from dialtui.spec.methods import BACKBONES
from dialtui.spec.noise import Band
from dialtui.spec.regression import MOST_TESTED_POINTS, Curriculum, Model, Tasks
from dialtui.spec.section import Section

MOST_IMAGES_A_STEP = 20_000

# The tables of one mode, which the other accepts and ignores.
MODE_TABLES = {
    "fewshot": {"data", "noise", "episode", "views", "method"},
    "regression": {"tasks", "model", "curriculum"},
}
MODE_DEFAULTS: dict[str, dict[str, Any]] = {
    "fewshot": {},
    "regression": {
        "train.steps": 6000,
        "train.decay": "none",
        "eval.validations": 12,
        "eval.val_episodes": 200,
    },
}
_SHARED_EVAL = ("eval.episodes", "eval.val_episodes", "eval.validations")


def belongs_to(mode: str, key: str) -> bool:
    table = key.partition(".")[0]
    if table == "eval":
        return mode == "fewshot" or key in _SHARED_EVAL
    return all(table not in tables for other, tables in MODE_TABLES.items() if other != mode)


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


Shots = Annotated[
    list[Annotated[int, Field(ge=1, le=1000)]],
    BeforeValidator(as_list),
    AfterValidator(lambda shots: sorted(set(shots))),
]


class Data(Section):
    primary: str = "glyphs"
    """The labelled images: a dataset's name, or a path."""
    auxiliary: str | list[str] = Field("val", min_length=1)
    """Unlabelled images: a split of the evaluated dataset, NAME:SPLIT, a path, or a list."""
    test: str | None = None
    """Validate and test on this dataset instead of the primary one."""
    image_size: int | None = Field(None, ge=16, le=512)
    """The side that images are scaled and cropped to. Unset: their own size, up to 84."""


class Episode(Section):
    ways: int = Field(5, ge=2, le=1000)
    """Classes in a training task."""
    shots: int = Field(1, ge=1, le=1000)
    """Support images of each class."""
    queries: int = Field(3, ge=1, le=1000)
    """Query images of each class."""
    tasks: int = Field(5, ge=1, le=1000)
    """Primary tasks in a step."""


class Views(Section):
    count: int = Field(3, ge=1, le=100)
    """Augmented views of each auxiliary image, which are its task's queries."""
    crop: float = Field(0.5, gt=0, le=1)
    """The least share of an image's area that a view keeps."""
    shift: float = Field(0, ge=0, le=0.5)
    """How far, as a share of its side, a view is then moved each way. Edges are repeated."""
    flip: bool | None = None
    """Mirror half of the views. Unset: yes, unless the auxiliary images are characters."""
    jitter: float = Field(0.4, ge=0, le=1)
    """How far brightness, contrast and saturation are scaled, up or down."""
    greyscale: float = Field(0.2, ge=0, le=1)
    """The share of views that lose their colour."""
    rotation: float = Field(0, ge=0, le=180)
    """The largest turn of a view, in degrees."""


class Train(Section):
    steps: int = Field(20_000, ge=0, le=100_000_000)
    """Training steps. 0 tests the untrained net."""
    lr: float = Field(1e-3, gt=0)
    """The learning rate, before its decay."""
    lr_ramp: float = Field(0, ge=0, le=1)
    """The share of training over which the rate rises from 0."""
    decay: Literal["cosine", "linear", "none"] = "cosine"
    """How the learning rate falls."""
    tested: Literal["best", "last"] = "best"
    """Which weights are tested: those of the best validation, or the last."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The net's arithmetic. "auto" is bfloat16 where the hardware has it natively."""
    parent: str | None = Field(None, pattern=r"^[0-9a-f]{12}$", coerce_numbers_to_str=True)
    """Fork: start from the last checkpoint of the run with this id."""
    first_step: int = Field(0, ge=0)
    """The steps that a fork's ancestors took. Filled in at launch."""


class Eval(Section):
    ways: int = Field(5, ge=2, le=1000)
    """Classes in a validation or test episode."""
    shots: Shots = Field([1, 5], min_length=1, max_length=20)
    """The one trained model is scored with each of these numbers of support images."""
    queries: int = Field(15, ge=1, le=1000)
    """Query images of each class."""
    episodes: int = Field(2000, ge=1, le=1_000_000)
    """Test episodes, for each number of shots. In regression, in-task test tasks."""
    val_episodes: int = Field(400, ge=1, le=1_000_000)
    """Likewise, of one validation. At most as many as in the test."""
    validations: int = Field(10, ge=1, le=10_000)
    """Validations in a run, evenly spaced, at most one in 50 steps."""
    support_noise: float = Field(0, ge=0, lt=1)
    """The share of each class's support images that is wrong, rounded down."""
    support_noise_kind: Literal["symmetric", "pair", "outlier"] = "symmetric"
    """Where they come from: any class of the episode, one partner class, or outside it."""
    prototype: Literal["mean", "median", "similarity"] = "mean"
    """How ProtoNet sums up a support set when scored. The last two resist wrong images."""


class RunSpec(Section):
    mode: Literal["fewshot", "regression"] = "fewshot"
    """Few-shot classification, or regression with Neural Processes."""
    seed: int = Field(0, ge=0, lt=2**63)
    """Decides the wrong labels, initial weights and episodes, the same for every method."""
    data: Data = Data()
    noise: Annotated[list[Band], BeforeValidator(as_list)] = Field([], max_length=10_000)
    """Bands of wrong labels among the training classes."""
    episode: Episode = Episode()
    views: Views = Views()
    method: Method = Method()
    tasks: Tasks = Tasks()
    model: Model = Model()
    curriculum: Curriculum = Curriculum()
    train: Train = Train()
    eval: Eval = Eval()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.mode == "regression":
            most = MOST_TESTED_POINTS // (self.tasks.context + self.tasks.targets)
            if self.eval.episodes > most:
                raise InputError(
                    f"With tasks of this size, eval.episodes is at most {most:,}.", "eval.episodes"
                )
            return self
        method, episode = self.method, self.episode
        if method.learner not in method.declaration.learners:
            raise InputError(
                f"{method.name} does not work with {method.learner}; set method.learner to "
                f"{' or '.join(method.declaration.learners)}.",
                "method.learner",
            )
        if method.learner == "fomaml" and method.backbone not in BACKBONES:
            raise InputError(
                f"FOMAML needs a built-in backbone, not {method.backbone}; use protonet.",
                "method.learner",
            )
        if method.learner == "fomaml" and self.eval.ways != episode.ways:
            raise InputError(
                f"FOMAML is tested with as many ways as it is trained with; set eval.ways and "
                f"episode.ways alike (they are {self.eval.ways} and {episode.ways}).",
                "eval.ways",
            )
        if method.learner != "protonet" and self.eval.prototype != "mean":
            raise InputError(
                f"{method.learner} has no prototypes; leave eval.prototype out, or use protonet.",
                "eval.prototype",
            )
        if (images := self.images_a_step) > MOST_IMAGES_A_STEP:
            raise InputError(
                f"A step would hold {images:,} images and the limit is {MOST_IMAGES_A_STEP:,}; "
                "lower episode.tasks, ways, shots or queries.",
                "episode.tasks",
            )
        return self

    @property
    def images_a_step(self) -> int:
        episode, method = self.episode, self.method
        if not method.declaration.is_episodic:
            return method.batch
        auxiliary = method.uses_auxiliary * method.auxiliary_tasks * (1 + self.views.count)
        return episode.ways * (episode.tasks * (episode.shots + episode.queries) + auxiliary)

    @property
    def validations(self) -> int:
        """Validating a short run at every few steps would cost more than training it."""
        return min(self.eval.validations, max(1, self.train.steps // 50))

    @property
    def val_episodes(self) -> int:
        return min(self.eval.val_episodes, self.eval.episodes)

    def has_effect(self, key: str) -> bool:
        """Whether this run reads the setting."""
        section, _, name = key.partition(".")
        if not belongs_to(self.mode, key):
            return False
        if section == "episode" or key == "views.count":
            return self.method.declaration.is_episodic and (
                section == "episode" or self.has_effect("views")
            )
        if section == "views":
            return self.method.uses_auxiliary or self.method.augments_primary
        if key == "data.auxiliary":
            return self.method.uses_auxiliary
        if section == "method" and name:
            return self.method.reads(name)
        return name not in getattr(getattr(self, section, None), "ignored", ())

    def document(self) -> dict[str, Any]:
        """Every setting of its mode, in the TOML's shape."""
        tables = self.model_dump(exclude_none=True)
        tables["eval"] = {
            name: value
            for name, value in tables["eval"].items()
            if belongs_to(self.mode, f"eval.{name}")
        }
        return {
            name: t for name, t in tables.items() if name == "eval" or belongs_to(self.mode, name)
        }
