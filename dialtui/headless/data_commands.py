"""What each `dialtui data` command does."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from rich.filesize import decimal

from dialtui.catalogue.added import added_datasets, forget
from dialtui.catalogue.availability import Availability, availability, every_dataset
from dialtui.catalogue.datasets import CROSS_DOMAIN, GLYPHS
from dialtui.data.add import add
from dialtui.data.check import Findings, check
from dialtui.data.dataset import Dataset
from dialtui.data.fetch import benchmarks_of, fetch, is_here
from dialtui.data.pack import open_pack
from dialtui.data.source import find_source
from dialtui.errors import InputError
from dialtui.headless.console import say, show, show_json, show_table
from dialtui.headless.progress import counting
from dialtui.phrases import counted
from dialtui.spec.assignments import apply_assignments
from dialtui.spec.experiment import Experiment
from dialtui.spec.preset_files import load_preset
from dialtui.spec.references import anchor
from dialtui.spec.schema import RunSpec

_MOST_LINES = 20  # of one kind of finding


def list_datasets(as_json: bool) -> None:
    datasets = every_dataset()
    if as_json:
        show_json({"datasets": [asdict(d) | {"path": d.path and str(d.path)} for d in datasets]})
        return
    rows = [
        [d.name, "ready" if d.ready else "missing", d.download_size, d.licence, _whereabouts(d)]
        for d in datasets
    ]
    show_table(["Dataset", "Status", "Download", "Terms", "Files"], rows)
    say("Download with `dialtui data fetch NAME`, or use a copy with `dialtui data add NAME PATH`.")


def add_dataset(name: str, path: Path, split_classes: bool) -> None:
    with counting() as progress:
        dataset = add(name, path, split_classes, progress)
    _show_findings(check(dataset, RunSpec()))
    name, key = dataset.source.name, "primary" if len(dataset.labelled) > 1 else "auxiliary"
    show(f"Added {name}, which is read from {availability(name).path}.")
    show(f"Use it with --set data.{key}={name}")


def remove_dataset(name: str) -> None:
    if not (added := added_datasets().get(name.lower())):
        raise InputError(f"No dataset was added as {name!r}; see `dialtui data list`.")
    forget(name.lower())
    show(f"Forgot {name}. Its files are still at {added.path}.")


def fetch_dataset(name: str) -> None:
    for benchmark in benchmarks_of(name.lower()):
        if not is_here(benchmark):
            size = availability(benchmark.name).download_size
            say(f"Fetching {benchmark.name} ({size}). {benchmark.licence}.")
            with counting(decimal) as progress:
                fetch(benchmark.name, progress)
        show(f"{benchmark.name} is ready, in {availability(benchmark.name).path}.")


def check_dataset(reference: str, preset: str | None, sets: list[str], as_json: bool) -> None:
    experiment = apply_assignments(load_preset(preset) if preset else Experiment(), sets, [])
    spec = experiment.cells()[0].spec
    with counting() as progress:
        source = find_source(anchor("data.primary", reference, Path()))
        findings = check(Dataset(source, open_pack(source, spec.data.image_size, progress)), spec)
    if as_json:
        show_json(asdict(findings))
    else:
        _show_findings(findings)


def _whereabouts(dataset: Availability) -> str:
    if dataset.name == GLYPHS.name:
        return "built in"
    return " and ".join(CROSS_DOMAIN.get(dataset.name, ())) or str(dataset.path or "")


def _show_findings(found: Findings) -> None:
    show(
        f"{found.name}: {counted(found.classes, 'class')} and {counted(found.images, 'image')} "
        f"at {found.image_size} px, from {found.form}."
    )
    if found.classes:
        rows = [[name, f"{s['classes']:,}", f"{s['images']:,}"] for name, s in found.splits.items()]
        show_table(["Split", "Classes", "Images"], rows)
    if found.division:
        show(found.division)
    if found.unlabelled:
        show(f"In no class, so only for auxiliary data: {counted(found.unlabelled, 'image')}.")
    _show_list("Skipped", [f"{entry['path']}: {entry['reason']}" for entry in found.skipped])
    _show_list("Not images", found.other_files)
    small = "{name} ({split}) has {images} of the {need} images needed"
    _show_list(
        "Classes too small for the episode", [small.format(**c) for c in found.small_classes]
    )
    _show_list("Identical images in two splits", [" = ".join(g) for g in found.identical_images])
    for problem in found.problems:
        show(problem)


def _show_list(title: str, lines: Sequence[str]) -> None:
    if lines:
        show(f"{title} ({len(lines):,}):")
    for line in lines[:_MOST_LINES]:
        show(f"  {line}")
    if len(lines) > _MOST_LINES:
        show("  ... `dialtui data check --json` lists them all")
