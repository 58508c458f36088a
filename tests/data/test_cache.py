import os
import resource
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from builders import COMMAND, dialtui, picture, wait_until, write_dataset
from PIL import Image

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


def test_added_edited_and_removed_files_are_noticed(tmp_path):
    folder = write_dataset(tmp_path / "photos", images=1)
    first, file = opened(folder)[0], folder / "val" / "val0" / "new.bmp"
    picture("added").save(file)
    added, written = opened(folder)[0], file.stat()
    picture("edited").save(file)
    os.utime(file, ns=(written.st_atime_ns, written.st_mtime_ns))
    edited = opened(folder)[0]
    file.unlink()
    assert len(added.digests) == len(edited.digests) == len(first.digests) + 1
    assert set(added.digests) != set(edited.digests)
    assert np.array_equal(opened(folder)[0].digests, first.digests)
    assert "val/val0/new.bmp" in added.names  # of a pack that has since been replaced


def test_two_preparing_at_once_decode_once(tmp_path):
    folder = write_dataset(tmp_path / "photos", images=2)
    with ThreadPoolExecutor() as pool:
        (one, one_decoded), (other, other_decoded) = pool.map(opened, [folder] * 2)
    assert one_decoded != other_decoded
    assert np.array_equal(one.pixels, other.pixels)


def test_a_full_disk_is_named(tmp_path):
    def allow_small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    folder = write_dataset(tmp_path / "photos", images=2)
    done = dialtui("data", "check", folder, preexec_fn=allow_small_files_only)
    assert done.returncode == 2
    assert "no room" in done.stderr
    assert "DIALTUI_CACHE" in done.stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_pool_ends_quietly_with_its_parent(ending, tmp_path, monkeypatch):
    monkeypatch.setenv("DIALTUI_CACHE", str(tmp_path / "cache"))
    (tmp_path / "slow").mkdir()
    Image.new("RGB", (3000, 3000)).save(tmp_path / "large.png")
    for number in range(500):
        (tmp_path / "slow" / f"{number}.png").hardlink_to(tmp_path / "large.png")
    command = [*COMMAND, "data", "check", tmp_path / "slow"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as parent:
        wait_until(lambda: len(parent.children(recursive=True)) > 1)
        family = parent.children(recursive=True)
        os.killpg(parent.pid, ending)
        assert "Traceback" not in parent.stderr.read()
    wait_until(lambda: not any(map(is_alive, family)), 30)
    assert [path.suffix for path in (tmp_path / "cache").iterdir()] == [".lock"]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
