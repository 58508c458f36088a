"""The package as it is installed: outside the checkout, and beside a user's own modules."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest
from builders import set_arguments
from terminal import on_terminal

ROOT = Path(__file__).parents[1]
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]


def build(kind, source, folder):
    code = f"from setuptools.build_meta import build_{kind} as build; build({str(folder)!r})"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True, capture_output=True)
    (made,) = folder.iterdir()
    return made


def contents(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    left_out = shutil.ignore_patterns(".*", "*.egg-info", "build", "dist", "__pycache__")
    copy = tmp_path_factory.mktemp("source") / "dialtui"
    return shutil.copytree(ROOT, copy, symlinks=True, ignore=left_out)


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    return build("wheel", source, tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """The command, in an environment that has the wheel and borrows its dependencies."""
    root = tmp_path_factory.mktemp("environment")
    venv.create(root, symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", root / "bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", "--no-compile", wheel], check=True)
    # A folder that is named in a .pth file has its own left unread, and so hides the checkout.
    (packages,) = root.glob("lib/python*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = [root / "bin/python", "-c", "import dialtui.presets as p; print(p.__file__)"]
    assert subprocess.check_output(where, cwd=root, text=True).startswith(str(packages))
    return root / "bin/dialtui"


@pytest.fixture
def project(tmp_path):
    for name in ("engine", "presets", "dialtui", "random"):
        (tmp_path / f"{name}.py").write_text(f"raise SystemExit('the user\\'s {name}.py ran')")
    return tmp_path


def test_the_wheel_holds_everything_under_one_name(wheel):
    packed = {name for name in contents(wheel) if ".dist-info/" not in name}
    written = {
        "dialtui/" + str(path.relative_to(ROOT)).removeprefix("dialtui/")
        for folder in ("dialtui", "engine", "presets")
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert packed == written


def test_the_wheel_has_its_licence_and_the_changelog_its_version(wheel):
    files, metadata = contents(wheel), f"dialtui-{VERSION}.dist-info"
    assert files[f"{metadata}/licenses/LICENSE"].startswith(b"MIT License")
    assert b"License-Expression: MIT" in files[f"{metadata}/METADATA"]
    assert f"\n## {VERSION}" in (ROOT / "CHANGELOG.md").read_text()


def test_the_sdist_builds_the_same_wheel(source, wheel, tmp_path):
    sdist = build("sdist", source, tmp_path / "sdist")
    shutil.unpack_archive(sdist, tmp_path)
    assert contents(
        build("wheel", tmp_path / f"dialtui-{VERSION}", tmp_path / "wheel")
    ) == contents(wheel)


@pytest.mark.parametrize("preset", ["quickstart", "np-quickstart"])
def test_it_trains(installed, project, preset):
    command = [installed, "--preset", preset, *set_arguments({"tasks.count": 64}), "--json"]
    (run,) = json.loads(subprocess.check_output(command, cwd=project))["runs"]
    assert (run["status"], run["metrics"]["steps"]) == ("done", 6)


def test_it_opens_the_workbench(installed, project):
    status, shown = on_terminal([installed], sight="loss = ", cwd=project)
    assert status == 0 and "Plan: quickstart" in shown


def test_it_tells_its_version_and_completes_in_bash(installed, project):
    assert subprocess.check_output([installed, "--version"], text=True) == f"dialtui {VERSION}\n"
    script = """
        source <(dialtui --show-completion)
        for typed in rep --head; do
            COMP_WORDS=(dialtui $typed) COMP_CWORD=1
            _dialtui_completion dialtui
            echo "${COMPREPLY[@]}"
        done
    """
    environment = os.environ | {"PATH": f"{installed.parent}:{os.environ['PATH']}"}
    offered = subprocess.check_output(["bash", "-c", script], cwd=project, env=environment)
    assert offered.split() == [b"report", b"--headless"]
