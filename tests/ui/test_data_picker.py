import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from builders import write_dataset
from data import layouts

from dialtui.catalogue.availability import availability


@pytest.fixture(autouse=True)
def served(tmp_path, monkeypatch):
    """The folder that every download comes from."""
    folder = tmp_path / "served"
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("DIALTUI_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder
        server.shutdown()


async def test_a_folder_is_walked_to_and_used(workbench, quickstart, tmp_path, monkeypatch):
    folder = write_dataset(tmp_path / "[b]irds", images=20)
    monkeypatch.chdir(tmp_path)
    async with workbench(quickstart) as user:
        await user.press("space")
        await user.sees("✓ ready", "missing · 169.0 MB to download")
        await user.press("enter")
        await user.click("[b]irds/")
        await user.sees("train/")
        await user.press("enter")
        await user.sees("24 of 120 wrong")
        assert user.experiment.values("data.primary") == [str(folder)]


async def test_a_download_is_agreed_to_and_makes_the_data_ready(workbench, quickstart, served):
    layouts.mini_ren(served, "mini-imagenet")
    async with workbench(quickstart) as user:
        await user.press("space", *"mini-imagenet", "enter", "enter")
        await user.sees("Download mini-imagenet (1.8 GB)? ImageNet's terms")
        await user.press("y")
        await user.sees("mini-imagenet  ready")


async def test_a_failed_download_is_reported(workbench, quickstart):
    async with workbench(quickstart) as user:
        await user.press("space", *"omniglot", "enter", "enter", "y")
        await user.waits_until(lambda: any("404" in message for message in user.told))
        await user.sees("omniglot  missing")
        assert not availability("omniglot").ready


async def test_a_copy_is_given_the_benchmarks_name(workbench, quickstart, tmp_path, monkeypatch):
    layouts.mini_ren(tmp_path / "copy", "mini-imagenet")
    monkeypatch.chdir(tmp_path / "copy")
    async with workbench(quickstart) as user:
        await user.press("space", *"mini-imagenet", "enter", "down", "enter", "enter")
        await user.sees("mini-imagenet  ready")
        assert availability("mini-imagenet").path.is_relative_to(tmp_path / "copy")
