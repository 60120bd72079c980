"""Files are read in real processes, by a reader that misbehaves as each file's text tells it to."""

import os
import signal
import subprocess
import sys
import time

import pytest

from diskbm25 import Index
from diskbm25.sources import load, read, skipped_files, sync_folder
from diskbm25.sources.folders import pool

from ..systems import WINDOWS, WINE, is_running, signals

READER = """
import os, re, time
from diskbm25.extras import needs
from diskbm25.sources.readers import pages

def read_page(path, name, options):
    with open(os.path.join(os.path.dirname(path), ".tried"), "a") as log:
        print(os.path.basename(name), os.getpid(), file=log)
    print("noise", flush=True)
    scope = {**globals(), "ids": [""]}
    with open(path) as file:
        exec(file.read(), scope)
    return [{"id": name + end, "text": "oak"} for end in scope["ids"]]

pages.read_page = read_page
"""
START = pool._START.replace("; from ", f"; exec({READER!r}); from ")
SPIN = "re.match('(a*)*b', 'a' * 99)"  # This holds the GIL, as a parser in C may.


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "_START", START)
    monkeypatch.setattr(pool.system, "cores", lambda: 2)
    (tmp_path / "f").mkdir()
    (tmp_path / "f" / ".tried").touch()
    return tmp_path / "f"


@pytest.fixture
def index(tmp_path):
    with Index.create(tmp_path / "index") as index:
        yield index


def write(folder, **scripts):
    for name, script in scripts.items():
        (folder / f"{name}.pdf").write_text(script)


def tried(folder):
    return [line.split() for line in (folder / ".tried").read_text().splitlines()]


def wait_until(condition):
    deadline = time.monotonic() + (300 if WINE else 30)
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_files_are_read_at_once_and_added_in_order(folder, index):
    waits_for_the_last = f"while 'd.pdf' not in open({str(folder / '.tried')!r}).read(): time.sleep(0.01)"
    write(folder, a=waits_for_the_last, b="", c="ids = ['#1', '#2']", d="")
    load(index, read(folder), commit_every=2)
    assert list(index) == ["f/a.pdf", "f/b.pdf", "f/c.pdf#1", "f/c.pdf#2", "f/d.pdf"]
    pids = {pid for _, pid in tried(folder)}
    assert (len(pids), any(map(is_running, pids))) == (2, False)


def test_ids_follow_what_a_file_gives(folder, index):
    for ids in ["", "#2", "#3"], ["#1", "#2"], [""]:
        write(folder, a=f"ids = {ids}")
        sync_folder(index, folder)
        assert list(index) == [f"f/a.pdf{end}" for end in ids]


def test_a_file_that_goes_wrong_is_named_and_left_until_it_changes(folder, index, monkeypatch):
    monkeypatch.setattr(pool, "SECONDS", 2)
    write(folder, crash="os.abort()", good="", odd="{}['key']", slow=SPIN, then="")
    words = {"f/crash.pdf": "crashed", "f/odd.pdf": "damaged", "f/slow.pdf": "over 2 seconds"}
    if sys.platform != "darwin" and not WINE:  # Neither enforces the limit.
        write(folder, large="bytes(3 << 30)")
        words["f/large.pdf"] = "too much memory"
    assert [sync_folder(index, folder).files_skipped for _ in range(2)] == 2 * [len(words)]
    assert {path: words[path] in reason for path, reason in skipped_files(index)} == dict.fromkeys(words, True)
    assert (list(index), len(tried(folder)), index.commit) == (["f/good.pdf", "f/then.pdf"], len(words) + 2, 1)
    write(folder, crash="", good="os.abort()")
    sync_folder(index, folder)
    assert {path for path, _ in skipped_files(index)} == words.keys() ^ {"f/crash.pdf", "f/good.pdf"}
    assert "f/good.pdf" in list(index)


def test_a_file_waits_for_its_extra_and_keeps_its_documents_without_it(folder, index, tmp_path, monkeypatch):
    script = "with needs('documents'): import parser_on_trial"
    write(folder, a=script)
    assert [sync_folder(index, folder).files_skipped for _ in range(2)] == [1, 1]
    assert ['pip install ".[documents]"' in reason for _, reason in skipped_files(index)] == [True]
    assert len(tried(folder)) == 1
    (tmp_path / "parser_on_trial.py").touch()
    with monkeypatch.context() as installed:
        installed.syspath_prepend(tmp_path)
        assert (sync_folder(index, folder).added, list(skipped_files(index))) == (1, [])
    write(folder, a=script + "\n")
    assert (sync_folder(index, folder).files_skipped, list(index)) == (1, ["f/a.pdf"])
    (folder / "a.pdf").unlink()
    assert (sync_folder(index, folder).deleted, list(skipped_files(index))) == (1, [])


@pytest.mark.parametrize("number", [pytest.param(signal.SIGINT, marks=signals), signal.SIGTERM if WINDOWS else 9])
def test_no_worker_outlives_a_program_with_no_main_guard(folder, index, tmp_path, number):
    write(folder, a=SPIN, b=SPIN)
    (program := tmp_path / "program.py").write_text(
        "import signal\nfrom diskbm25 import Index, sources\nfrom diskbm25.sources.folders import pool\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"print('started', flush=True)\npool._START, pool.system.cores = {START!r}, lambda: 2\n"
        f"sources.sync_folder(Index.open({index.path!r}), {str(folder)!r})"
    )
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, program], stdout=subprocess.PIPE, env=environment) as parent:
        try:
            wait_until(lambda: len(tried(folder)) == 2)
        finally:
            parent.send_signal(number)
        assert parent.communicate(timeout=30)[0].split() == [b"started"]
    wait_until(lambda: not any(is_running(pid) for _, pid in tried(folder)))
    assert (index.commit, list(skipped_files(index))) == (0, [])


def test_a_python_that_cannot_start_workers_blames_no_file(tmp_path, index, monkeypatch):
    monkeypatch.setattr(sys, "executable", "false")
    (tmp_path / "f").mkdir()
    for name in "abc":
        (tmp_path / "f" / name).write_text("oak " * 20_000)
    with pytest.warns(UserWarning, match="on one core"):
        assert sync_folder(index, tmp_path / "f").added == 3
