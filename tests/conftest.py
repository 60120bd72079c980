import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from diskbm25 import Index

from . import skips
from .extras import NEEDS, why_skipped
from .support import numbered
from .systems import WINDOWS, WINE

pytest.register_assert_rewrite("tests.oracle")

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"  # Haystack reads it once, when it is imported.

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


collect_ignore = [path.removeprefix("tests/") for path in NEEDS if path.startswith("tests/") and why_skipped(path)]


if WINDOWS:  # Tests spell their files as UTF-8 with \n, and Windows would use a code page and \r\n.
    _write_text, _read_text = Path.write_text, Path.read_text
    Path.write_text = lambda path, text, encoding="utf-8", errors=None, newline="": _write_text(
        path, text, encoding, errors, newline
    )
    Path.read_text = lambda path, encoding="utf-8", *rest, **options: _read_text(path, encoding, *rest, **options)

if WINE:  # Its pipes lose the empty message that wakes a process pool, which then waits for ever.
    from concurrent.futures.process import _ThreadWakeup

    _ThreadWakeup.wakeup = lambda self: self._closed or self._writer.send_bytes(b"wake")


def pytest_addoption(pluginmanager):
    pluginmanager.register(skips)


def pytest_configure(config):
    config.stash[skips.IGNORED] = [why_skipped(f"tests/{path}") or f"tests/{path}: ignored" for path in collect_ignore]


def pytest_runtest_setup(item):
    if item.get_closest_marker("model") and not os.environ.get("DISKBM25_MODELS"):
        pytest.skip("it downloads a model; set DISKBM25_MODELS=1 to run it")


@pytest.fixture(scope="session", autouse=True)
def bytecode_cache(tmp_path_factory):
    """Where bytecode may not be written beside the source, each process that a test starts would compile it all."""
    with pytest.MonkeyPatch.context() as patch:
        if sys.dont_write_bytecode:
            patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
            patch.setenv("PYTHONPYCACHEPREFIX", str(tmp_path_factory.mktemp("bytecode")))
        yield


@pytest.fixture
def make_index(tmp_path):
    """Makes indexes of texts, with ids 0, 1, 2 and so on. Those left open are checked afterwards."""
    made = []

    def make(texts=(), **settings):
        made.append(Index.create(tmp_path / f"index-{len(made)}", **settings))
        made[-1].add(numbered(texts))
        return made[-1]

    yield make
    for index in made:
        with index:
            if not index._closed:
                index.check()


@pytest.fixture
def forest(make_index):
    return make_index(["oak elm", "ash fir", "yew box"])


@pytest.fixture(scope="session")
def data():
    """The folder of public test collections."""
    folder = os.environ.get("DISKBM25_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("DISKBM25_DATA does not name a folder of test collections")
    return Path(folder)
