import signal

import pytest
from builders import wait_until
from hypothesis import settings

from dialtui.runs import control
from dialtui.runs.folder import stored_runs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl+C, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def dialtui_home(tmp_path, shared_cache, monkeypatch):
    """Each test has a home of its own, and leaves no run going."""
    home = tmp_path / "home"
    monkeypatch.setenv("DIALTUI_HOME", str(home))
    monkeypatch.setenv("DIALTUI_CACHE", str(shared_cache))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # several threads crawl on a busy machine
    yield home
    control.stop(stored_runs())
    # Bounded, since a test that fails may still hold a lease.
    wait_until(lambda: not any(run.status().active for run in stored_runs()))
