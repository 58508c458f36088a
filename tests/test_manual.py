"""The commands of the README and the tour, as they are written but with shorter training."""

import csv
import os
import re
import shlex
import sys
from pathlib import Path

import pytest
import timm
from builders import COMMAND, set_arguments, write_class
from terminal import WORKBENCH, on_terminal

from dialtui.models.weights import DEFAULT
from dialtui.runs.folder import stored_runs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
SHORTER = shlex.join(set_arguments({"tasks.count": 64}))


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


@pytest.fixture
def reader(tmp_path, monkeypatch):
    """Types a page's commands at a terminal, in a folder with photos."""
    folder = tmp_path / "work"
    for name in ("robin", "wren"):
        write_class(folder / "photos" / name)
    write_class(folder / "new-photos", 3)

    command = folder / ".venv/bin/dialtui"
    command.parent.mkdir(parents=True)
    shorten = f'[ "$1" = --preset ] && set -- "$@" {SHORTER}'
    command.write_text(f'#!/bin/sh\n{shorten}\nexec {shlex.join(COMMAND)} "$@"\n')
    command.chmod(0o755)
    (command.parent / "python").symlink_to(sys.executable)
    for name in ("Makefile", "pyproject.toml"):
        (folder / name).symlink_to(ROOT / name)
    (folder / ".venv/.run").touch()
    monkeypatch.setenv("PATH", f"{command.parent}:{os.environ['PATH']}")

    # A tiny model in the place where the default one is kept once it has been fetched.
    fetched = tmp_path / "hub" / f"models--timm--{DEFAULT}"
    net = timm.create_model("test_resnet")
    timm.models.save_for_hf(net, fetched / "snapshots/0", safe_serialization=True)
    (fetched / "refs").mkdir()
    (fetched / "refs/main").write_text("0")
    monkeypatch.setenv("HF_HUB_CACHE", str(fetched.parent))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")

    def follow(page):
        outputs = {}
        for line in "".join(blocks(page, "sh")).splitlines():
            if line.startswith("make test"):  # which is what is running
                continue
            script = f"set -ea\n. ./variables\n{line}\nexport -p > variables"
            sight = "Losses" if "--launch" in line or line.startswith("make run") else WORKBENCH
            status, outputs[line] = on_terminal(["bash", "-c", script], sight, cwd=folder)
            assert status == 0, f"{line}\n{outputs[line][-2000:]}"
        return "\n".join(outputs.values())

    (folder / "variables").touch()
    return folder, follow


def test_the_readme(reader):
    _, follow = reader
    shown = follow("README.md")
    for words in ("Losses", "Co-teaching+", "of 16 labels in 2 classes", "table2", "cifar-fs"):
        assert words in shown


def test_the_tour(reader):
    folder, follow = reader
    (preset,) = blocks("docs/tour.md", "toml")
    (folder / "gamma.toml").write_text(preset)
    shown = follow("docs/tour.md")
    assert "Average precision" in shown and "The limit is the best possible predictor" in shown
    assert [run.status().state for run in stored_runs()] == ["done"] * (3 + 4 + 1)
    assert r"\begin{tabular}" in (folder / "gamma.tex").read_text()
    assert {path.name for path in (folder / "figures").iterdir()} == {"gamma.pdf", "gamma.png"}
    assert "likely to be wrong" in (folder / "suspects.html").read_text()
    for name, column, values in (("curves.csv", "run", 4), ("names.csv", "path", 3)):
        rows = csv.DictReader((folder / name).read_text().splitlines())
        assert len({row[column] for row in rows}) == values


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_in_the_readme_and_its_links_lead_somewhere(page):
    assert page == PAGES[0] or f"({page.relative_to(ROOT)})" in PAGES[0].read_text()
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
