import numpy as np
from builders import picture, write_dataset

from dialtui.data.library import Library
from dialtui.data.pack import open_pack
from dialtui.data.source import find_source


def opened(folder, side=None):
    """The pack, and whether anything was decoded for it."""
    reports = []
    pack = open_pack(find_source(str(folder)), side, lambda *report: reports.append(report))
    return pack, bool(reports)


def test_images_are_decoded_once_at_their_own_size(tmp_path):
    folder = write_dataset(tmp_path / "photos", side=20)
    pack, decoded = opened(folder)
    entry = next(entry for entry in pack.classes if entry.name == "val2")
    assert decoded
    assert np.array_equal(pack.pixels[entry.start + 3], picture("val2", 3, 20))
    assert not opened(folder)[1]
    assert not opened(folder, 20)[1]
    assert opened(folder, 16)[0].side == 16


def test_glyphs_are_all_different_and_their_splits_share_no_class():
    pack = Library().dataset("glyphs", None).pack
    assert len(set(pack.digests)) == len(pack.digests) == 116 * 60
    assert len({entry.name for entry in pack.classes}) == 116
    assert not pack.skipped
