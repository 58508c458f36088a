import io
import os
import pickle
import shutil
import tarfile
import tracemalloc
import zipfile
from functools import partial

import layouts
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from layouts import IMAGES, classes_of, names_by_split, opened, pixels_of, python2_pickle

from dialtui.catalogue.added import Added, remember
from dialtui.catalogue.availability import availability
from dialtui.catalogue.class_lists import standard_split
from dialtui.catalogue.datasets import BENCHMARKS, SPLITS
from dialtui.data.add import add
from dialtui.data.archives import unpack
from dialtui.data.check import check
from dialtui.data.pickles import load_pickle, plain
from dialtui.data.recognise import locate, recognise
from dialtui.data.source import find_source
from dialtui.data.walk import files_under, natural
from dialtui.errors import InputError, MissingDataError
from dialtui.spec.schema import RunSpec

FEW = 3  # classes a split
OWN_FORMS = [
    ("cifar-fs", layouts.cifar_python),
    ("cifar-fs", layouts.bertinetto),
    ("cifar-fs", layouts.cifar_fs_pickles),
    ("cub", layouts.cub_release),
    ("mini-imagenet", layouts.mini_ren),
    ("mini-imagenet", layouts.mini_gidaris),
    ("tiered-imagenet", layouts.tiered_pngs),
    ("tiered-imagenet", partial(layouts.tiered_pngs, prefix="tiered-imagenet-")),
    ("tiered-imagenet", layouts.tiered_npz),
]
OTHER_FORMS = [
    ("cifar-fs", layouts.split_folders),
    ("cub", layouts.class_folders),
    ("mini-imagenet", layouts.split_tables),
    ("tiered-imagenet", layouts.ilsvrc),
]


def watched(reader):
    return (file for path in reader.watched() for file in files_under(path))


def assert_holds_the_images(dataset, benchmark):
    for split in SPLITS:
        names = classes_of(benchmark, split, FEW)
        found = dataset.split(dataset.classes(split))
        assert (found.classes, found.sizes.tolist()) == (names, [IMAGES] * FEW)
        wanted = [pixels_of(name, number) for name in names for number in range(IMAGES)]
        assert np.array_equal(found.images.pixels(np.arange(len(wanted))), wanted)
    assert not dataset.pack.skipped


@pytest.mark.parametrize(("benchmark", "write"), OWN_FORMS + OTHER_FORMS)
def test_every_form_gives_the_same_images(benchmark, write, tmp_path):
    write(tmp_path / "copy", benchmark, FEW)
    remember(benchmark, Added(locate(BENCHMARKS[benchmark], tmp_path / "copy")))
    assert_holds_the_images(opened(benchmark, 16), benchmark)


@pytest.mark.parametrize(("benchmark", "write"), OWN_FORMS)
def test_a_form_is_found_by_its_path_or_from_above_below_or_inside_an_archive(
    benchmark, write, tmp_path
):
    copy = tmp_path / "downloads" / "copy"
    write(copy, benchmark, FEW)
    (tmp_path / "downloads" / "other" / "things").mkdir(parents=True)
    assert find_source(str(copy)).known.name == benchmark
    reader, known = recognise(copy), BENCHMARKS[benchmark]
    for path in (copy, copy.parent, next(iter(reader.watched()))):
        assert set(watched(recognise(locate(known, path), known))) == set(watched(reader))
    for name in ("copy.zip", "copy.tgz"):
        archive = layouts.archive(copy, tmp_path / name)
        assert type(recognise(locate(known, archive), known)) is type(reader)


def test_a_split_folder_stands_for_the_benchmark_only_when_added_by_name(tmp_path):
    layouts.split_folders(tmp_path / "cub", "cub", FEW)
    assert locate(BENCHMARKS["cub"], tmp_path / "cub" / "val") == tmp_path / "cub"
    assert recognise(tmp_path / "cub" / "val").path == tmp_path / "cub" / "val"


@pytest.mark.parametrize("write", [layouts.split_folders, layouts.mini_ren])
def test_another_dataset_is_not_taken_for_the_benchmark(write, tmp_path):
    write(tmp_path / "mini", "mini-imagenet")
    with pytest.raises(InputError, match="no form of tiered-imagenet"):
        add("tiered-imagenet", tmp_path / "mini")
    assert not availability("tiered-imagenet").path


def test_standard_splits_have_their_sizes_and_the_order_of_a_pack():
    sizes = {name: [len(classes_of(name, split)) for split in SPLITS] for name in BENCHMARKS}
    assert sizes == {
        "cifar-fs": [64, 16, 20],
        "cub": [100, 50, 50],
        "mini-imagenet": [64, 16, 20],
        "tiered-imagenet": [351, 97, 160],
        "omniglot": [1028, 172, 423],
    }
    for name in BENCHMARKS:
        assert classes_of(name, "train") == sorted(classes_of(name, "train"), key=natural)


def test_class_folders_with_a_class_called_train_are_cifar(tmp_path):
    layouts.class_folders(tmp_path / "images", "cifar-fs")
    splits = names_by_split(opened(tmp_path / "images"))
    assert {name: split for split in SPLITS for name in splits[split]} == standard_split("cifar-fs")


def test_classes_that_have_only_numbers_keep_their_split_and_are_reported(tmp_path):
    layouts.tiered_npz(tmp_path / "tiered", "tiered-imagenet", FEW)
    for split in SPLITS:
        labels = pickle.dumps({"labels": [0, 1, 2] * IMAGES})
        (tmp_path / "tiered" / f"{split}_labels.pkl").write_bytes(labels)
    dataset = opened(tmp_path / "tiered")
    assert names_by_split(dataset)["val"] == ["val-000", "val-001", "val-002"]
    problems = " ".join(check(dataset, RunSpec()).problems)
    assert "Only 9 of tiered-imagenet's 608" in problems
    assert "standard names" in problems


def test_omniglot_turns_are_new_classes_that_take_no_room(tmp_path):
    layouts.omniglot(tmp_path / "lake", "omniglot", FEW)
    for half in list((tmp_path / "lake").iterdir()):
        layouts.archive(half, tmp_path / f"{half.name}.zip")
    dataset = add("omniglot", tmp_path / "images_evaluation.zip")
    val = dataset.split(dataset.classes("val"))
    plain_names, count = classes_of("omniglot", "val", FEW), FEW * IMAGES
    assert val.classes == [n + turn for turn in ("", "@90", "@180", "@270") for n in plain_names]
    pixels = val.images.pixels(np.arange(4 * count).reshape(4, count))
    for turns in range(4):
        assert np.array_equal(pixels[turns], np.rot90(pixels[0], turns, (1, 2)))
    assert len(set(val.images.digests)) == len(set(val.images.names())) == 4 * count
    assert val.images.names()[count] == f"images_background/{plain_names[0]}/0.png@90"
    assert val.images.files()[count].is_file()
    assert dataset.pack.pixels.shape == (3 * count, 28, 28, 3)
    assert not dataset.mirrors
    assert check(dataset, RunSpec()).classes == 3 * FEW


def test_missing_data_says_how_to_get_it(tmp_path):
    with pytest.raises(MissingDataError, match=r"data fetch cub.*data add cub PATH"):
        find_source("cub")
    layouts.mini_ren(tmp_path / "mini", "mini-imagenet", FEW)
    add("mini-imagenet", tmp_path / "mini")
    (tmp_path / "mini" / "mini-imagenet-cache-test.pkl").unlink()
    with pytest.raises(InputError, match=r"without mini-imagenet-cache-test\.pkl"):
        add("mini-imagenet", tmp_path / "mini")
    with pytest.raises(MissingDataError, match="without mini-imagenet-cache-test"):
        find_source("mini-imagenet")
    shutil.rmtree(tmp_path / "mini")
    assert not availability("mini-imagenet").ready


@pytest.mark.parametrize(
    ("content", "words"),
    [(b"<html>Quota exceeded", "no pickle"), (pickle.dumps({"x": 1}), "no entry 'image_data'")],
)
def test_a_file_with_the_right_name_and_other_content_is_refused(content, words, tmp_path):
    layouts.mini_ren(tmp_path / "mini", "mini-imagenet", FEW)
    (tmp_path / "mini" / "mini-imagenet-cache-test.pkl").write_bytes(content)
    with pytest.raises(InputError, match=words):
        add("mini-imagenet", tmp_path / "mini")


@given(
    array=arrays(st.sampled_from(["u1", "<i4", ">i8"]), array_shapes(max_side=12)),
    is_fortran=st.booleans(),
    dump=st.sampled_from([python2_pickle, *(partial(pickle.dumps, protocol=p) for p in range(6))]),
)
def test_arrays_survive_every_kind_of_pickle(array, is_fortran, dump, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "array.pkl"
    path.write_bytes(dump([np.asfortranarray(array) if is_fortran else array, {"after": 1}]))
    stored, after = load_pickle(path)
    assert np.array_equal(stored.load(), array)
    assert plain(after) == {"after": 1}


def test_a_pickle_is_opened_without_its_pixels(tmp_path):
    pngs = [np.full(50_000, number, np.uint8) for number in range(200)]
    (tmp_path / "pngs.pkl").write_bytes(python2_pickle(pngs))
    tracemalloc.start()
    stored = load_pickle(tmp_path / "pngs.pkl")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000
    assert np.array_equal(stored[199].load(), pngs[199])


def test_a_pickle_runs_no_code(tmp_path):
    class Maker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "bad.pkl").write_bytes(pickle.dumps(Maker()))
    with pytest.raises(InputError, match=r"asks to run \w+\.mkdir"):
        load_pickle(tmp_path / "bad.pkl")
    assert not (tmp_path / "made").exists()


def test_archives_write_nothing_outside_their_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.writestr("../outside", "x")
    unpack(tmp_path / "a.zip", tmp_path / "inside")
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    for members in ([tarfile.TarInfo("../outside")], [link, tarfile.TarInfo("link/outside")]):
        with tarfile.open(tmp_path / "a.tar", "w") as tarred:
            for member in members:
                tarred.addfile(member, io.BytesIO())
        with pytest.raises(InputError, match="not safe"):
            unpack(tmp_path / "a.tar", tmp_path / "inside")
    assert not (tmp_path / "outside").exists()
