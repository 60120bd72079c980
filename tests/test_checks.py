"""The checks themselves can fail."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .extras import NEEDS
from .systems import needs_bash

ROOT = Path(__file__).parent.parent
SUITE = {
    "conftest.py": """
from skips import IGNORED
collect_ignore = ["test_hidden.py"]
def pytest_configure(config): config.stash[IGNORED] = ["test_hidden.py: hidden"]
""",
    "test_hidden.py": "assert False",
    "test_module.py": "import pytest; pytest.importorskip('not_installed')",
    "test_some.py": """
import pytest
def test_runs(): pass
def test_skips(): pytest.skip("no data")
@pytest.mark.xfail
def test_fails(): assert False
""",
}
SKIPS = ["hidden", "not_installed", "no data", "expected to fail"]


@pytest.mark.slow
@pytest.mark.parametrize(("allowed", "workers"), [(4, 0), (3, 0), (0, 1)])
def test_a_run_fails_for_each_skip_that_is_not_listed(tmp_path, allowed, workers):
    for name, text in SUITE.items():
        (tmp_path / name).write_text(text)
    shutil.copy(ROOT / "tests" / "skips.py", tmp_path)
    (tmp_path / "allowed").write_text("\n".join(["# A blank line allows nothing.", "", *SKIPS[:allowed]]))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "skips", "-p", "xdist.plugin", f"-n{workers}", "--may-skip=allowed"],
        cwd=tmp_path,
        env={**os.environ, "PYTEST_ADDOPTS": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    reported = "".join(line for line in done.stdout.splitlines() if "unexpected skip" in line)
    assert [skip for skip in SKIPS if skip in reported] == SKIPS[allowed:], done.stdout + done.stderr
    assert done.returncode == (allowed < len(SKIPS))


@pytest.mark.parametrize("readme", ["Run .venv/bin/pytest to test it.\n", "python3 -m venv x && x/bin/pytest\n" * 2])
@needs_bash
def test_ci_fails_unless_the_readme_has_one_test_command(tmp_path, readme):
    shutil.copytree(ROOT / ".ci", tmp_path / ".ci")
    (tmp_path / "README.md").write_text(readme)
    done = subprocess.run(["bash", tmp_path / ".ci" / "run"], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert "README.md" in done.stderr


def test_what_needs_an_extra_exists():
    assert [path for path in NEEDS if not (ROOT / path).exists()] == []
