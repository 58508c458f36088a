import re

import numpy as np
import pytest
from builders import spec_and_inputs, write_class, write_dataset
from hypothesis import assume, given
from hypothesis import strategies as st

from dialtui.data.images import Split
from dialtui.data.library import Library
from dialtui.data.noise.quota import quota
from dialtui.data.noise.schedule import apply_noise
from dialtui.data.noise.training_set import ABSENT
from dialtui.errors import InputError
from dialtui.spec.noise import Band

NAMES = list("abcdefghi")
amounts = st.lists(st.tuples(st.integers(0, 9), st.integers(1, 6)), min_size=2, max_size=9)
kinds = st.sampled_from(["exchange", "symmetric", "pair", "confusion", "outlier"])
seeds = st.integers(0, 999)


@pytest.fixture(scope="module")
def noisy(tmp_path_factory):
    """Applies bands to classes of the given sizes."""
    folder = tmp_path_factory.mktemp("noise")
    matrix = folder / "matrix.csv"
    matrix.write_text("\n".join([",".join(["", *NAMES]), *(name + ",1" * 9 for name in NAMES)]))

    class Sources:
        def images(self, reference):
            return Library().dataset(reference, None).images("val")

    def apply(bands, sizes=(10, 10, 10, 10), seed=0):
        images = Library().dataset("glyphs", None).images("train")[np.arange(sum(sizes))]
        sources = {"confusion": str(matrix), "outlier": "glyphs"}
        bands = [Band(source=sources.get(band.get("kind")), **band) for band in bands]
        return apply_noise(
            bands, Split(images, NAMES[: len(sizes)], np.array(sizes)), seed, Sources()
        )

    return apply


def schedule(classes, kind, **ramp):
    counts, spare = np.array(classes).T
    assume(kind != "exchange" or 2 * counts.max() <= counts.sum())
    bands = [
        {"classes": n + 1, "count": int(c), "kind": kind, **ramp} for n, c in enumerate(counts)
    ]
    return bands, counts.tolist(), (counts + spare).tolist()


def sizes_of(labels, classes):
    return np.bincount(labels[labels != ABSENT], minlength=classes)


@given(amounts, kinds, seeds)
def test_counts_are_exact_and_a_seed_repeats(noisy, classes, kind, seed):
    bands, counts, sizes = schedule(classes, kind)
    train = noisy(bands, sizes, seed)
    real = train.truth != ABSENT
    changed = train.truth[real & (train.given != train.truth)]
    assert sizes_of(changed, len(sizes)).tolist() == train.wrong_by_class.tolist() == counts
    assert train.fingerprint == noisy(bands, sizes, seed).fingerprint
    if kind in ("exchange", "outlier"):
        assert sizes_of(train.given, len(sizes)).tolist() == sizes
        strangers = train.given[train.given != train.truth]
        assert sizes_of(strangers, len(sizes)).tolist() == counts  # so clean classes stay clean


@given(amounts, kinds, seeds)
def test_a_ramp_only_adds_and_ends_in_the_full_noise(noisy, classes, kind, seed):
    bands, _, sizes = schedule(classes, kind, ramp_start=5, ramp_steps=20)
    train, sudden = noisy(bands, sizes, seed), noisy(schedule(classes, kind)[0], sizes, seed)
    rows = np.arange(len(train.truth))
    wrong = np.array([train.is_wrong(rows, step) for step in range(27)])
    assert not wrong[5].any()
    assert (wrong[1:] >= wrong[:-1]).all()
    assert train.labels_at(25).tolist() == sudden.given.tolist()
    over_time = np.array([sizes_of(train.labels_at(step), len(sizes)) for step in range(27)])
    assert over_time.min(0).tolist() == train.fewest_by_class.tolist()
    if kind == "exchange":
        assert (over_time == sizes).all()


@pytest.mark.parametrize("kind", ["exchange", "symmetric"])
def test_a_ramp_is_linear_and_a_short_run_counts_only_what_arrived(kind):
    settings = {"noise": [{"ratio": 0.5, "kind": kind, "ramp_steps": 100}], "train.steps": 25}
    assert spec_and_inputs(settings)[1].noisy_labels == 72 * 30 // 4


def test_seeds_differ_and_more_noise_keeps_the_images_already_chosen(noisy):
    less, more, other = (noisy([{"count": n}], seed=seed) for n, seed in ((2, 0), (5, 0), (2, 1)))
    assert ((less.given != less.truth) <= (more.given != more.truth)).all()
    assert less.fingerprint != other.fingerprint


def test_pair_noise_has_one_partner_and_symmetric_noise_all(noisy):
    def pairs(kind):
        train = noisy([{"ratio": 1, "kind": kind}], (40, 40, 40))
        return set(zip(train.truth.tolist(), train.given.tolist(), strict=True))

    assert pairs("pair") == {(0, 1), (1, 2), (2, 0)}
    assert len(pairs("symmetric")) == 6


def test_an_outlier_replaces_the_image_and_keeps_the_label(tmp_path):
    other = write_dataset(tmp_path / "other")
    band = {"classes": "2", "count": 7, "kind": "outlier", "source": str(other)}
    train = spec_and_inputs({"noise": [band]})[1].train
    foreign = np.isin(train.images.digests, Library().dataset(str(other), 28).pack.digests)
    assert sizes_of(train.given[foreign], 3).tolist() == [0, 7, 0]
    assert (train.given == 1).sum() == 60


@pytest.mark.parametrize("kind", ["exchange", "symmetric", "pair"])
def test_held_out_splits_are_untouched(kind):
    clean = spec_and_inputs()[1].fingerprints
    spoiled = spec_and_inputs({"noise": [{"ratio": 0.5, "kind": kind}]})[1].fingerprints
    assert {name for name in clean if clean[name] != spoiled[name]} == {"train"}


def test_a_class_too_small_for_the_episode_keeps_its_position(tmp_path):
    folder = write_dataset(tmp_path / "photos")
    write_class(folder / "train" / "aardvark", images=5)
    settings = {"data.primary": str(folder), "noise": [{"classes": "1-3", "count": 2}]}
    roomy, tight = (spec_and_inputs(settings | {"episode.queries": n})[1] for n in (3, 5))
    assert roomy.train.fingerprint == tight.train.fingerprint
    assert ["aardvark" in note for note in tight.notes] == [True]


@pytest.mark.parametrize(("ratio", "count"), [(0.05, 1), (0.25, 3), (0.35, 4), (0.04, 0), (1, 10)])
def test_ratios_round_half_up(ratio, count):
    assert quota([Band(ratio=ratio)], ["a"], np.array([10])).counts.tolist() == [count]


@pytest.mark.parametrize(
    ("bands", "message"),
    [
        (
            [{"classes": "1-2", "count": 1}, {"classes": ["b"], "count": 1}],
            "overlap at class 2 (b)",
        ),
        ([{"count": 11}], "class a has 10 images"),
        ([{"classes": "3-5", "count": 1}], "from 1 to 4"),
        ([{"classes": ["bb"], "count": 1}], "did you mean b?"),
        ([{"classes": 1, "count": 5}, {"classes": 2, "count": 4}], "Class a holds 5 of the 9"),
        ([{"classes": 1, "count": 1}, {"classes": 2, "count": 1, "ramp_steps": 9}], "one ramp"),
    ],
)
def test_an_impossible_schedule_is_refused(noisy, bands, message):
    with pytest.raises(InputError, match=re.escape(message)):
        noisy(bands)
