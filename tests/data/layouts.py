"""The same few images, written in each form that the benchmarks come in."""

import io
import pickle
import struct
import tarfile
import zipfile
import zlib

import numpy as np
from PIL import Image

from dialtui.catalogue.class_lists import classes_by_words, standard_split
from dialtui.catalogue.datasets import SPLITS
from dialtui.data.dataset import Dataset
from dialtui.data.pack import open_pack
from dialtui.data.source import find_source

IMAGES = 2  # a class


def opened(reference, side=None):
    source = find_source(str(reference))
    return Dataset(source, open_pack(source, side))


def names_by_split(dataset):
    return {split: [entry.name for entry in dataset.classes(split)] for split in SPLITS}


def pixels_of(name, number):
    random = np.random.default_rng([zlib.crc32(name.encode()), number])
    return random.integers(0, 256, (16, 16, 3), np.uint8)


def classes_of(benchmark, split, most=None):
    return [name for name, its in standard_split(benchmark).items() if its == split][:most]


def write_images(folder, name, prefix=""):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(IMAGES):
        Image.fromarray(pixels_of(name, number)).save(folder / f"{prefix}{number}.png")


class Python2Pickler(pickle._Pickler):
    """Writes text and bytes alike as Python 2's str."""

    def save_string(self, value):
        raw = value if isinstance(value, bytes) else value.encode("latin-1")
        self.write(pickle.BINSTRING + struct.pack("<i", len(raw)) + raw)

    dispatch = pickle._Pickler.dispatch | {bytes: save_string, str: save_string}


def python2_pickle(value):
    file = io.BytesIO()
    Python2Pickler(file, 2).dump(value)
    return file.getvalue().replace(b"cnumpy._core.", b"cnumpy.core.")


def stacked(names):
    """Images and labels, with the classes interleaved and in reverse order."""
    rows = [(name, number) for number in range(IMAGES) for name in reversed(names)]
    return np.stack([pixels_of(*row) for row in rows]), [name for name, _ in rows]


def split_folders(root, benchmark, most=None):
    for split in SPLITS:
        for name in classes_of(benchmark, split, most):
            write_images(root / split / name, name)


def class_folders(root, benchmark, most=None):
    for split in SPLITS:
        for name in classes_of(benchmark, split, most):
            write_images(root / name, name)


def split_tables(root, benchmark, most=None):
    for split in SPLITS:
        lines = ["filename,label"]
        for name in classes_of(benchmark, split, most):
            write_images(root / "images", name, prefix=name)
            lines += [f"{name}{number}.png,{name}" for number in reversed(range(IMAGES))]
        (root / f"{split}.csv").write_text("\n".join(lines))


def cifar_python(root, benchmark, most=None):
    folder = root / "cifar-100-python"
    folder.mkdir(parents=True)
    every = sorted(standard_split(benchmark))
    names = [name for split in SPLITS for name in classes_of(benchmark, split, most)]
    (folder / "meta").write_bytes(python2_pickle({"fine_label_names": every}))
    for half, number in (("test", 0), ("train", 1)):
        entries = {
            "data": np.stack([pixels_of(n, number).transpose(2, 0, 1).ravel() for n in names]),
            "fine_labels": [every.index(name) for name in names],
            "filenames": [f"{name}_s_{number:06}.png" for name in names],
        }
        (folder / half).write_bytes(python2_pickle(entries))


def bertinetto(root, benchmark, most=None):
    class_folders(root / "cifar100" / "data", benchmark, most)
    (root / "cifar100" / "splits" / "bertinetto").mkdir(parents=True)


def cifar_fs_pickles(root, benchmark, most=None):
    root.mkdir(parents=True)
    every = sorted(standard_split(benchmark))
    for split in SPLITS:
        images, labels = stacked(classes_of(benchmark, split, most))
        entries = {"data": images, "labels": [np.int64(every.index(name)) for name in labels]}
        (root / f"CIFAR_FS_{split}.pickle").write_bytes(pickle.dumps(entries, 3))


def cub_release(root, benchmark, most=None):
    class_folders(root / "CUB_200_2011" / "images", benchmark, most)
    (root / "CUB_200_2011" / "parts").mkdir()
    (root / "attributes.txt").write_text("1 has_bill_shape")


def mini_ren(root, benchmark, most=None):
    root.mkdir(parents=True)
    for split, word in zip(SPLITS, ("train", "validation", "test"), strict=True):
        images, labels = stacked(classes_of(benchmark, split, most))
        rows = {name: [row for row, its in enumerate(labels) if its == name] for name in labels}
        content = pickle.dumps({"image_data": images, "class_dict": rows}, 2)
        (root / f"mini-imagenet-cache-{word}.pkl").write_bytes(content)


def mini_gidaris(root, benchmark, most=None):
    root.mkdir(parents=True)
    numbers = {name: number for number, name in enumerate(reversed(standard_split(benchmark)))}
    parts = {"train_phase_train": "train", "train_phase_val": "train", "val": "val", "test": "test"}
    for part, split in parts.items():
        images, labels = stacked(classes_of(benchmark, split, most))
        entries = {
            "data": images,
            "labels": [numbers[name] for name in labels],
            "catname2label": {name: numbers[name] for name in labels},
        }
        (root / f"miniImageNet_category_split_{part}.pickle").write_bytes(python2_pickle(entries))


def _tiered_labels(names, labels):
    words = {name: words for words, name in classes_by_words("tiered-imagenet").items()}
    order = names[::-1]
    return python2_pickle(
        {
            "label_specific": np.array([order.index(name) for name in labels], np.int32),
            "label_specific_str": [f"{words[name]}, another word" for name in order],
        }
    )


def tiered_pngs(root, benchmark, most=None, prefix=""):
    root.mkdir(parents=True)
    for split in SPLITS:
        names = classes_of(benchmark, split, most)
        images, labels = stacked(names)
        pngs = []
        for image in images:
            Image.fromarray(image).save(file := io.BytesIO(), "PNG")
            pngs.append(np.frombuffer(file.getvalue(), np.uint8)[:, None])
        (root / f"{prefix}{split}_images_png.pkl").write_bytes(python2_pickle(pngs))
        (root / f"{prefix}{split}_labels.pkl").write_bytes(_tiered_labels(names, labels))


def tiered_npz(root, benchmark, most=None):
    root.mkdir(parents=True)
    for split, save in zip(SPLITS, (np.savez, np.savez_compressed, np.savez), strict=True):
        names = classes_of(benchmark, split, most)
        images, labels = stacked(names)
        save(root / f"{split}_images.npz", images=images[..., ::-1])
        (root / f"{split}_labels.pkl").write_bytes(_tiered_labels(names, labels))


def ilsvrc(root, benchmark, most=None):
    class_folders(root / "train", benchmark, most)
    for number in range(5):
        write_images(root / "train" / f"n9000000{number}", "not tiered")
    write_images(root / "val" / classes_of(benchmark, "train")[0], "not for training")


def omniglot(root, benchmark, most=None):
    halves = ("images_background", "images_background", "images_evaluation")
    for split, half in zip(SPLITS, halves, strict=True):
        for name in classes_of(benchmark, split, most):
            write_images(root / half / name, name)


def archive(folder, file):
    """The folder itself is the archive's one top entry."""
    if file.suffix == ".zip":
        with zipfile.ZipFile(file, "w") as zipped:
            for path in folder.rglob("*"):
                zipped.write(path, path.relative_to(folder.parent))
    else:
        with tarfile.open(file, "w:gz") as tarred:
            tarred.add(folder, folder.name)
    return file
