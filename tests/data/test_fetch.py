"""Downloads, from a server on the loopback address that misbehaves to order."""

import hashlib
import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import layouts
import pytest
from builders import dialtui, set_arguments

from dialtui.catalogue.availability import availability
from dialtui.catalogue.datasets import BENCHMARKS
from dialtui.data import download
from dialtui.data.fetch import fetch
from dialtui.data.source import find_source
from dialtui.errors import InputError

TRAIN = "mini-imagenet-cache-train.pkl"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.rpartition("/")[2]
        fault = self.server.faults.pop(0) if self.server.faults else None
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.asked.append((name, start))
        whole = (self.server.folder / name).read_bytes()
        if fault == "redirect":
            self.answer(302, b"", {"Location": f"/moved/{name}"})
        elif fault in (404, 503):
            self.answer(fault, b"Sorry")
        elif fault in ("text/html", "application/octet-stream"):
            self.answer(200, b"<html>Quota exceeded</html>", {"Content-Type": fault})
        elif start >= len(whole):
            self.answer(416, b"", {"Content-Range": f"bytes */{len(whole)}"})
        elif start and fault != "no ranges":
            extent = f"bytes {start}-{len(whole) - 1}/{len(whole)}"
            self.answer(206, whole[start:], {"Content-Range": extent}, fault)
        else:
            self.answer(200, whole, fault=fault)

    def answer(self, status, body, headers=None, fault=None):
        self.send_response(status)
        for key, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(body[:1000] if fault in ("cut", "stall") else body)
        if fault == "stall":
            self.rfile.read()  # until the client gives up

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folder, server.faults, server.asked = tmp_path / "served", [], []
        layouts.mini_ren(server.folder, "mini-imagenet")
        monkeypatch.setenv("DIALTUI_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(download, "PAUSE_SECONDS", 0)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def assert_fetched(server):
    for file in find_source("mini-imagenet").reader.files:
        assert file.read_bytes() == (server.folder / file.name).read_bytes()


def test_the_command_fetches_once_and_states_the_terms(server):
    done = dialtui("data", "fetch", "mini-imagenet")
    assert done.returncode == 0
    assert "non-commercial" in done.stderr
    assert_fetched(server)
    fetch("mini-imagenet")
    assert len(server.asked) == 3


def test_a_launch_downloads_only_when_told_and_outlasts_a_failure(server):
    settings = {"data.auxiliary": "mini-imagenet:test", "train.steps": 1}

    def launch(*options):
        ended = dialtui("--json", *set_arguments(settings), *options)
        return ended.returncode, json.loads(ended.stdout)["runs"][0]["status"]

    assert (launch(), server.asked) == ((3, "missing-data"), [])
    server.faults = [404]
    assert launch("--download") == (3, "missing-data")
    assert launch("--download") == (0, "done")


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        (["cut"] * 4, [0, 1000, 2000, 3000, 4000]),
        (["stall"], [0, 1000]),
        (["cut", "redirect"], [0, 1000, 1000]),
        (["cut", "no ranges"], [0, 1000]),
        ([503], [0, 0]),
    ],
)
def test_a_download_carries_on(faults, starts, server, monkeypatch):
    if "stall" in faults:
        monkeypatch.setattr(download, "STALL_SECONDS", 1)
    server.faults, reports = list(faults), []
    fetch("mini-imagenet", lambda *report: reports.append(report))
    assert [start for name, start in server.asked if name == TRAIN] == starts
    size = (server.folder / TRAIN).stat().st_size
    assert (f"Downloading {TRAIN}", size, size) in reports
    assert_fetched(server)


@pytest.mark.parametrize(
    ("faults", "words", "next_start"),
    [
        (["text/html"], "web page", 0),
        (["application/octet-stream"], "damaged", 0),
        ([404], "404", 0),
        (["cut", 503, 503, 503], "503", 1000),
    ],
)
def test_a_failure_is_explained_and_does_not_spoil_the_next_try(faults, words, next_start, server):
    server.faults = list(faults)
    with pytest.raises(InputError, match=f"{words}.*data add mini-imagenet PATH"):
        fetch("mini-imagenet")
    assert not availability("mini-imagenet").ready
    fetch("mini-imagenet")
    assert server.asked[len(faults)] == (TRAIN, next_start)
    assert_fetched(server)


def test_a_part_that_is_already_whole_is_kept(server, dialtui_home):
    received = dialtui_home / "downloads" / "mini-imagenet.received"
    received.mkdir(parents=True)
    (received / f"{TRAIN}.part").write_bytes((server.folder / TRAIN).read_bytes())
    fetch("mini-imagenet")
    assert_fetched(server)


def test_an_archive_needs_its_checksum_and_all_its_classes(server, tmp_path, monkeypatch):
    cifar = BENCHMARKS["cifar-fs"]
    (entry,) = cifar.downloads

    def serve(most):
        layouts.cifar_python(tmp_path / str(most), "cifar-fs", most)
        file = layouts.archive(
            tmp_path / str(most) / "cifar-100-python", server.folder / entry.file
        )
        published = entry._replace(md5=hashlib.md5(file.read_bytes()).hexdigest())
        return replace(cifar, downloads=(published,))

    part = serve(3)
    with pytest.raises(InputError, match="checksum"):
        fetch("cifar-fs")
    monkeypatch.setitem(BENCHMARKS, "cifar-fs", part)
    with pytest.raises(InputError, match="do not hold all"):
        fetch("cifar-fs")
    monkeypatch.setitem(BENCHMARKS, "cifar-fs", serve(None))
    fetch("cifar-fs")
    assert len(layouts.opened("cifar-fs").classes("train")) == 64
