"""What only a real process shows: signals, pipes, terminals and other processes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from diskbm25 import Index, __version__

from ..systems import WINDOWS, needs_terminal, signals
from .conftest import PROGRAM, SAMPLE

LINE = b'{"id": "a", "text": "oak"}\n'


@contextmanager
def indexing(path):
    """A run that has created its index, and is waiting for more input."""
    with subprocess.Popen(
        [*PROGRAM, "index", path, "-"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell's background jobs ignore SIGINT.
        preexec_fn=None if WINDOWS else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(LINE * 40_000)  # more than a pipe and a buffer hold, so it is well under way
        process.stdin.flush()
        yield process


@contextmanager
def on_terminal(*arguments):
    """The process, and the list that gets all it showed."""
    ours, theirs = os.openpty()
    environment = {**os.environ, "NO_COLOR": "", "TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    shown = []
    with subprocess.Popen(
        [*PROGRAM, *arguments], stdin=subprocess.PIPE, stdout=theirs, stderr=theirs, env=environment
    ) as process:
        os.close(theirs)
        yield process, shown
        process.stdin.close()
        with suppress(OSError):
            shown += iter(lambda: os.read(ours, 4096), b"")
    os.close(ours)


def test_version_loads_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], "--version"], capture_output=True, text=True
    )
    assert done.stdout == f"diskbm25 {__version__}\n"
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "msgspec", "tqdm", "zstandard"}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@signals
def test_an_interrupted_run_leaves_no_index(tmp_path, number):
    with indexing(tmp_path / "new") as process:
        assert (tmp_path / "new").exists()
        process.send_signal(number)
        assert b"Traceback" not in process.communicate()[1]
        assert process.returncode == 128 + number
    assert not (tmp_path / "new").exists()


def test_a_failed_run_keeps_a_new_index_that_another_process_has_open(cli):
    with indexing("new") as process, Index.open("new") as index:
        assert "another writer" in cli("index", "new", SAMPLE, "--timeout", 0).err
        process.communicate(b"oops\n")
        assert process.returncode == 1
        index.add([{"id": "b", "text": "elm"}])
    assert cli("count", "new", "oak elm").out == "1\n"


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_closed_pipe_is_quiet(notes, flags):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "search", notes, "disk", *flags], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@needs_terminal
def test_a_terminal_gets_highlights(notes):
    with on_terminal("search", notes, "pivot") as (_, shown):
        pass
    assert b"around a \x1b[31m\x1b[1mpivot\x1b[0m and" in b"".join(shown)


@needs_terminal
def test_a_terminal_gets_a_progress_bar(tmp_path):
    with on_terminal("index", tmp_path / "new", "-") as (process, shown):
        for _ in range(2):
            process.stdin.write(LINE * 20_000)
            time.sleep(0.25)  # the bar does not show at once
    assert b"B/s" in b"".join(shown)
    assert b"Indexed 40,000 documents (39,999 replaced" in b"".join(shown)
