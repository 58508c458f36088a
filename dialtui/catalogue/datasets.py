"""The datasets that the program knows."""

from dataclasses import dataclass
from typing import NamedTuple

from dialtui.catalogue.added import added_datasets

SPLITS = ("train", "val", "test")
_SPLIT_WORDS = {"training": "train", "valid": "val", "validation": "val", "testing": "test"}
_SPLIT_WORDS |= {"base": "train", "novel": "test"}


class Download(NamedTuple):
    folder: str  # the address up to the file's name
    file: str
    md5: str | None = None
    query: str = ""


@dataclass(frozen=True)
class KnownDataset:
    name: str
    image_size: int
    licence: str
    downloads: tuple[Download, ...] = ()
    download_bytes: int = 0  # roughly
    images: int = 0  # in a whole copy
    mirrors: bool = True  # whether an image's mirror is of the same class
    quarter_turns: bool = False  # whether each turn of a class is a class of its own


_ZENODO = "https://zenodo.org/record/7978538/files"
_LAKE = "https://raw.githubusercontent.com/brendenlake/omniglot/master/python"
_IMAGENET_TERMS = "ImageNet's terms: non-commercial research and education only"

GLYPHS = KnownDataset("glyphs", 28, "Drawn from the free DejaVu fonts", mirrors=False)
CIFAR_FS = KnownDataset(
    "cifar-fs",
    32,
    "No licence is stated; cite Krizhevsky 2009",
    (
        Download(
            "https://www.cs.toronto.edu/~kriz",
            "cifar-100-python.tar.gz",
            "eb9058c3a382ffc7106e4002c42a8d85",
        ),
    ),
    169_000_000,
    images=60_000,
)
CUB = KnownDataset(
    "cub",
    84,
    "Non-commercial research and education only",
    (
        Download(
            "https://data.caltech.edu/records/65de6-vp158/files",
            "CUB_200_2011.tgz",
            "97eceeb196236b17998738112f37df78",
            "?download=1",
        ),
    ),
    1_150_000_000,
    images=11_788,
)
MINI_IMAGENET = KnownDataset(
    "mini-imagenet",
    84,
    _IMAGENET_TERMS,
    tuple(
        Download(_ZENODO, f"mini-imagenet-cache-{split}.pkl")
        for split in ("train", "validation", "test")
    ),
    1_790_000_000,
    images=60_000,
)
TIERED_IMAGENET = KnownDataset(
    "tiered-imagenet",
    84,
    _IMAGENET_TERMS,
    tuple(
        Download(_ZENODO, f"tiered-imagenet-{split}_{part}.pkl")
        for part in ("labels", "images_png")
        for split in SPLITS
    ),
    12_900_000_000,
    images=779_165,
)
OMNIGLOT = KnownDataset(
    "omniglot",
    28,
    "MIT licence",
    (
        Download(_LAKE, "images_background.zip", "68d2efa1b9178cc56df9314c21c6e718"),
        Download(_LAKE, "images_evaluation.zip", "6b91aef0f799c5bb55b94e3f2daec811"),
    ),
    16_000_000,
    images=32_460,
    mirrors=False,
    quarter_turns=True,
)
BENCHMARKS = {d.name: d for d in (CIFAR_FS, CUB, MINI_IMAGENET, TIERED_IMAGENET, OMNIGLOT)}
KNOWN = {GLYPHS.name: GLYPHS, **BENCHMARKS}

# name -> (the dataset to train on, the one to validate and test on)
CROSS_DOMAIN = dict.fromkeys(("mini-imagenet-cub", "mini-cub"), (MINI_IMAGENET.name, CUB.name))


def dataset_names() -> list[str]:
    return list(dict.fromkeys([*KNOWN, *CROSS_DOMAIN, *added_datasets()]))


def split_called(word: str) -> str | None:
    """'Validation' is 'val'."""
    word = word.casefold()
    return word if word in SPLITS else _SPLIT_WORDS.get(word)
