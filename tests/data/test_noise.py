import re

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from dialtui.data.noise import noisy_labels, quota
from dialtui.errors import InputError
from dialtui.spec.noise import Band

CLASSES, SIZES = ["a", "b", "c", "d"], np.array([10, 10, 10, 10])


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 5)), min_size=2, max_size=9),
    st.sampled_from(["exchange", "symmetric"]),
    st.integers(0, 999),
)
def test_counts_are_exact_and_a_seed_repeats(classes, kind, seed):
    counts, spare = np.array(classes).T
    assume(kind != "exchange" or 2 * counts.max() <= counts.sum())
    sizes, names = counts + spare + 1, list("abcdefghi"[: len(counts)])
    bands = [Band(classes=n + 1, count=int(c), kind=kind) for n, c in enumerate(counts)]
    true, noisy = np.repeat(np.arange(len(sizes)), sizes), noisy_labels(bands, names, sizes, seed)
    assert np.bincount(true[noisy != true], minlength=len(sizes)).tolist() == counts.tolist()
    assert noisy.tolist() == noisy_labels(bands, names, sizes, seed).tolist()
    if kind == "exchange":
        assert np.bincount(noisy).tolist() == sizes.tolist()


@pytest.mark.parametrize(("ratio", "count"), [(0.05, 1), (0.25, 3), (0.35, 4), (0.04, 0), (1, 10)])
def test_ratios_round_half_up(ratio, count):
    assert quota([Band(ratio=ratio)], CLASSES, SIZES).counts.tolist() == [count] * 4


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
    ],
)
def test_an_impossible_schedule_is_refused(bands, message):
    with pytest.raises(InputError, match=re.escape(message)):
        noisy_labels([Band(**band) for band in bands], CLASSES, SIZES, 0)
