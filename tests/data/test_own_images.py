import io
import json
import os
import shlex
import struct
import uuid
import zlib
from collections import Counter

import numpy as np
import pillow_heif
import pytest
from builders import dialtui, picture, write_class, write_dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from layouts import names_by_split, opened
from PIL import Image

from dialtui.data.add import add
from dialtui.data.check import check
from dialtui.data.class_split import recorded_split
from dialtui.errors import InputError
from dialtui.spec.schema import RunSpec


def huge_png():
    """A small file whose header claims 20,000 pixels a side."""
    Image.new("L", (1, 1)).save(file := io.BytesIO(), "PNG")
    png = file.getvalue()
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def test_every_kind_of_image_keeps_its_look(tmp_path):
    red = Image.new("RGB", (64, 48), (200, 30, 30))
    clear_palette = Image.new("P", (20, 20))
    clear_palette.info["transparency"] = 0
    kinds = {
        "upper.JPG": (red.resize((1600, 1200)), (200, 30, 30)),
        "cmyk.jpeg": (red.convert("CMYK"), (200, 30, 30)),
        "palette.gif": (red.quantize(), (200, 30, 30)),
        "web.webp": (red, (200, 30, 30)),
        "灰色.png": (Image.new("L", (9, 30), 90), (90,) * 3),
        "bits.png": (Image.new("1", (20, 20), 1), (255,) * 3),
        "alpha.png": (Image.new("RGBA", (20, 20), (0, 0, 0, 128)), (127,) * 3),
        "grey-alpha.png": (Image.new("LA", (20, 20), (0, 0)), (255,) * 3),
        "clear-palette.png": (clear_palette, (255,) * 3),
        "deep.png": (Image.fromarray(np.full((20, 20), 100 * 257, np.uint16)), (100,) * 3),
        "deep.tiff": (Image.fromarray(np.full((20, 20), 100 * 257, ">u2")), (100,) * 3),
        "float.tif": (Image.new("F", (20, 20), 0.2), (51,) * 3),
    }
    folder = tmp_path / "flat"
    folder.mkdir()
    for name, (image, _) in kinds.items():
        image.save(folder / name)
    pillow_heif.from_pillow(red).save(folder / "phone.HEIC")
    red.save(folder / "no-suffix", "PNG")
    colours = {name: colour for name, (_, colour) in kinds.items()}
    colours |= dict.fromkeys(("phone.HEIC", "no-suffix"), (200, 30, 30))
    upright = Image.new("RGB", (32, 32))
    upright.paste("white", (0, 0, 32, 16))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90).save(folder / "sideways.jpg", exif=exif)

    images = opened(folder, 16).images(None)
    found = dict(zip(images.names(), images.pixels(np.arange(len(images))), strict=True))
    sideways = found.pop("sideways.jpg")
    assert sideways[:6].min() > 240
    assert sideways[-6:].max() < 15
    assert found.keys() == colours.keys()
    for name, colour in colours.items():
        assert np.abs(found[name] - np.array(colour)).max() <= 4, name
    assert images.files() == [folder / name for name in images.names()]
    with pytest.raises(InputError, match=r"no classes.*data\.auxiliary"):
        opened(folder, 16).classes("train")


def test_check_reports_what_is_wrong_with_a_real_folder(tmp_path):
    root = write_dataset(tmp_path / "photos", images=4)
    (root / "val").rename(root / "Validation")
    (root / "train").rename(root / "TRAIN")
    some = root / "TRAIN" / "train0"
    for junk in ("__MACOSX/x", ".ipynb_checkpoints/x"):
        write_class(root / "TRAIN" / junk, 1)
    for junk in (".DS_Store", "._0.png", "Thumbs.db", "notes.txt", "empty.jpg", "../README.txt"):
        (some / junk).touch()
    (some / "cut.png").write_bytes((some / "0.png").read_bytes()[:200])
    (some / "huge.png").write_bytes(huge_png())
    (some / "gone.png").symlink_to("nowhere")
    (some / "loop").symlink_to(root)
    (some / "knot").symlink_to("knot")
    os.mkfifo(some / "pipe")
    picture("stray").save(root / "test" / "stray.png")
    write_class(tmp_path / "elsewhere" / "猫", 2)
    (root / "test" / "猫").symlink_to(tmp_path / "elsewhere" / "猫")
    (root / "test" / "test1" / "copy.png").symlink_to(some / "1.png")

    done = dialtui(
        "data",
        "check",
        "photos",
        "--json",
        "--set=eval.queries=2",
        "--set=eval.shots=1",
        cwd=tmp_path,
    )
    found = json.loads(done.stdout)
    assert (done.returncode, found["classes"], found["images"]) == (0, 17, 67)
    reasons = {os.path.basename(entry["path"]): entry["reason"] for entry in found["skipped"]}
    assert reasons.keys() == {"empty.jpg", "cut.png", "huge.png", "gone.png", "knot", "stray.png"}
    assert "limit of 120,000,000 pixels" in reasons["huge.png"]
    assert reasons["gone.png"] == "a broken link"
    assert found["other_files"] == [str(some / "notes.txt"), str(some / "pipe")]
    assert found["small_classes"] == [{"name": "猫", "split": "test", "images": 2, "need": 3}]
    assert found["identical_images"] == [["test/test1/copy.png", "TRAIN/train0/1.png"]]
    assert not found["problems"]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may read everything")
def test_a_folder_that_may_not_be_read_is_reported(tmp_path):
    locked = write_dataset(tmp_path / "photos", images=1) / "val" / "val0"
    locked.chmod(0)
    try:
        skipped = opened(tmp_path / "photos").pack.skipped
    finally:
        locked.chmod(0o700)
    assert skipped == [{"path": str(locked), "reason": "Permission denied"}]


def test_a_class_split_is_recorded_outside_the_folder_and_stays_put(tmp_path):
    root = tmp_path / "photos"
    for name in ("train", *(f"class{number}" for number in range(14))):
        write_class(root / name, 1)
    (root / "README.txt").write_text("Mine")
    files = set(root.rglob("*"))
    before = names_by_split(opened(root))
    assert [len(names) for names in before.values()] == [5, 5, 5]
    assert set(root.rglob("*")) == files
    (root / before["val"][0]).rename(root / "aardvark")
    write_class(root / "zebra", 1)
    after = names_by_split(add("mine", root))
    assert after["test"] == before["test"]
    assert set(after["train"]) > set(before["train"])
    assert len(after["val"]) == 5
    assert set(after["val"]) > set(before["val"][1:])


@settings(max_examples=30)
@given(st.lists(st.sets(st.integers(0, 60), min_size=1), min_size=1, max_size=4))
def test_no_class_ever_changes_split(history):
    place, ever = uuid.uuid4(), {}
    for classes in history:
        splits = recorded_split(place, dict.fromkeys(map(str, classes), 20), ["val", "test"])
        assert all(ever.setdefault(name, split) == split for name, split in splits.items())


@pytest.mark.parametrize("at_first", [0, 1, 7, 13, 14])
def test_fifteen_classes_fill_every_split_however_they_arrived(at_first, tmp_path):
    for count in (at_first, 15):
        splits = recorded_split(tmp_path, {str(n): 20 for n in range(count)}, ["val", "test"])
    assert Counter(splits.values()) == {"train": 5, "val": 5, "test": 5}


def test_a_missing_val_split_comes_from_the_training_classes(tmp_path):
    splits = names_by_split(opened(write_dataset(tmp_path / "photos", (12, 0, 5), 1)))
    assert [len(names) for names in splits.values()] == [7, 5, 5]
    assert all(name.startswith("train") for name in splits["val"])


def test_the_classification_layout_is_refused_with_a_command_that_works(tmp_path):
    root = tmp_path / "my photos"
    for split, images in (("train", 2), ("test", 1)):
        for number in range(15):
            write_class(root / split / f"class{number}", images)
    with pytest.raises(InputError, match="15 classes in more than one split") as refusal:
        opened(root).classes("train")
    with pytest.raises(InputError, match="--split-classes"):
        add("mine", root)
    assert len(check(opened(root), RunSpec()).shared_classes) == 15
    assert len(opened(root).images("test")) == 15
    assert dialtui(*shlex.split(str(refusal.value).split("`")[1])[1:]).returncode == 0
    assert [entry.size for entry in opened("my-photos").classes("test")] == [3] * 5
    listed = json.loads(dialtui("data", "list", "--json").stdout)["datasets"]
    assert {entry["name"] for entry in listed if entry["ready"]} == {"glyphs", "my-photos"}


def test_a_manifest_from_a_spreadsheet_gives_what_the_folders_give(tmp_path):
    root = write_dataset(tmp_path / "photos", images=2)
    lines = ["My photos", "", "Split;File name;Label"]
    for file in sorted(root.rglob("*.png"), reverse=True):
        split, label, name = file.relative_to(root).parts
        word = {"val": "Validation"}.get(split, split)
        lines.append(f"{word};..\\photos\\{split}\\{label}\\{name};{label}")
    lines += [lines[-1], "test;lost.png;test0"]
    manifest = tmp_path / "lists" / "all.csv"
    manifest.parent.mkdir()
    manifest.write_text("\r\n".join(lines), "utf-8-sig")
    listed, folders = opened(manifest), opened(root)
    assert listed.pack.classes == [entry for entry in folders.pack.classes if entry.size]
    assert listed.images(None).fingerprint == folders.images(None).fingerprint
    assert listed.images(None).files() == folders.images(None).files()
    assert listed.pack.skipped == [
        {"path": str(manifest.with_name("lost.png")), "reason": "no such file"}
    ]
    picture("new").save(root / "val" / "val0" / "0.png")
    assert opened(manifest).images(None).fingerprint != listed.images(None).fingerprint


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"path,label\na.png,cat\na.png,dog", "Lines 2 and 3 .* disagree"),
        (b"path,label,split\na.png,cat,holdout", "Line 2 .* 'holdout'"),
        (b"path,label\na.png,cat", r"no readable image \(.*a\.png: no such file"),
        (b"path,label\na.png\0,cat", "Line 2 .* control character"),
        (b"path,label\n", "no rows"),
        (b"a.png,cat", "no header"),
        ("path,label\na.png,café".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_bad_manifest_is_told_what_is_wrong(content, words, tmp_path):
    (tmp_path / "list.csv").write_bytes(content)
    with pytest.raises(InputError, match=words):
        opened(tmp_path / "list.csv")


@pytest.mark.parametrize("name", ["val", "glyphs", "mini-cub", "a/b", "a:b", ""])
def test_a_name_that_could_not_be_used_is_refused(name, tmp_path):
    with pytest.raises(InputError, match=r"name|two datasets"):
        add(name, tmp_path)


def test_a_list_of_datasets_from_a_newer_version_is_left_alone(dialtui_home, tmp_path):
    dialtui_home.mkdir()
    (dialtui_home / "datasets.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="upgrade"):
        opened("cub")
