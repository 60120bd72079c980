"""A pytest plugin: given `--may-skip=FILE`, a run fails if it leaves out a test for a reason that no such file lists.

Each line of a file is a comment, or a regular expression to be found in "test: reason".
"""

import re
from pathlib import Path

import pytest

IGNORED = pytest.StashKey[list[str]]()  # why each file that `collect_ignore` hides was left out


def pytest_addoption(parser):
    parser.addoption("--may-skip", action="append", type=Path, metavar="FILE", help="fail on a skip not listed here")


def left_out(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    yield from config.stash.get(IGNORED, [])
    yield from (f"{report.nodeid}: {report.longrepr[2]}" for report in stats.get("skipped", ()))
    yield from (f"{report.nodeid}: expected to fail" for report in stats.get("xfailed", ()))
    yield from (f"{item.nodeid}: deselected" for item in stats.get("deselected", ()))


def unexpected(config):
    files = config.getoption("may_skip")
    if not files or hasattr(config, "workerinput"):  # xdist's workers report to the process that started them
        return []
    lines = [line.strip() for file in files for line in file.read_text().splitlines()]
    allowed = [line for line in lines if line and not line.startswith("#")]
    return [skip for skip in left_out(config) if not any(re.search(pattern, skip) for pattern in allowed)]


def pytest_sessionfinish(session):
    if unexpected(session.config):
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter, config):
    for reason in config.stash.get(IGNORED, []):
        terminalreporter.write_line(f"SKIPPED {reason}")
    for skip in unexpected(config):
        terminalreporter.write_line(f"FAILED: an unexpected skip, {skip}", red=True)
