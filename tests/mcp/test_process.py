"""The process: how it starts, follows a folder, and ends."""

import json
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from diskbm25 import Index

from ..systems import signals
from .conftest import COMMAND, connected

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}


def until(ask, is_done):
    deadline = time.monotonic() + 60
    while not is_done(answer := ask()):
        assert time.monotonic() < deadline, answer
        time.sleep(0.05)
    return answer


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "oak.md").write_text("---\ntags: [timber]\n---\n# Oak\n\nIt bears acorns.\n")
    return tmp_path / "notes"


@contextmanager
def greeted(*arguments, command=COMMAND):
    """A process that has answered the handshake, on bare pipes."""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*command, *arguments], text=True, **pipes) as process:
        try:
            send(process, id=1, method="initialize", params=HELLO)
            assert json.loads(process.stdout.readline())["result"]["serverInfo"]["name"] == "diskbm25"
            send(process, method="notifications/initialized")
            yield process
        finally:
            process.kill()


def send(process, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)


def test_a_new_index_is_built_from_the_folder_and_follows_it(folder, tmp_path):
    with connected(tmp_path / "new.idx", "--watch", folder, "--exclude", "*.log") as assistant:
        [hit] = until(lambda: assistant("search", query="acorns tags:timber"), lambda got: "notes" not in got)["hits"]
        assert (hit["path"], hit["line"]) == ("notes/oak.md", 6)
        assert all(name in assistant.tools()["search"].description for name in ("path (str)", "modified", "tags"))
        (folder / "build.log").write_text("acorns")
        (folder / "jay.txt").write_text("A jay buries acorns.")
        (folder / "oak.md").unlink()
        until(lambda: assistant.ids(query="acorns"), lambda ids: ids == ["notes/jay.txt"])


def test_it_answers_before_it_has_caught_up_and_says_so(folder, tmp_path):
    with Index.create(tmp_path / "idx", fields=["title", "text"]) as index:
        index.add([{"id": "old", "text": "acorns"}])
        writer = index.writer()
        writer.__enter__()  # While this is open, the folder cannot be indexed.
        with connected(index.path, "--watch", folder) as assistant:
            reply = assistant("search", query="acorns")
            assert (reply["total"], "Indexing is under way" in reply["notes"][0]) == (1, True)
            assert "Indexing is under way" in assistant.error("get", id="notes/oak.md")
            writer.__exit__(None, None, None)
            assert until(lambda: assistant("search", query="acorns"), lambda got: "notes" not in got)["total"] == 2


def test_it_ends_quietly_when_its_input_does_even_during_a_build(folder, tmp_path):
    for number in range(1200):
        (folder / f"{number}.md").write_text("An *oak* bears acorns.\n\n" * 200)
    with greeted(tmp_path / "idx", "--watch", folder) as process:
        assert (*process.communicate(timeout=60), process.returncode) == ("", "", 0)
    with Index.open(tmp_path / "idx") as index:
        index.check()
        assert len(index) < 1200


def test_it_ends_quietly_when_its_client_dies_before_a_reply(forest):
    with greeted(forest.path) as process:
        process.stdout.close()
        send(process, id=2, method="ping")
        time.sleep(0.2)  # This lets the reply meet the closed pipe first.
        process.stdin.close()
        assert (process.wait(60), process.stderr.read()) == (0, "")


def test_warnings_stay_out_of_the_protocol_and_a_signal_ends_it(folder, tmp_path):
    (folder / "torn.pdf").write_bytes(b"%PDF-1.7\n\0")
    with greeted(tmp_path / "idx", "--watch", folder) as process:
        assert "torn.pdf" in process.stderr.readline()
        process.terminate()
        assert (process.wait(60), process.stdout.read(), process.stderr.read()) == (128 + signal.SIGTERM, "", "")


def test_a_missing_index_is_reported_at_the_start(tmp_path):
    done = subprocess.run([*COMMAND, tmp_path / "none"], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.startswith("Error: ")) == (1, "", True)


@signals
def test_a_signal_that_does_not_wake_the_main_thread_still_ends_it(forest):
    """The main thread blocks the signal here, so another takes it, as if it had come just before the wait."""
    program = (
        "import signal, sys; from diskbm25.cli import main; from diskbm25.mcp import serving; start = serving.start\n"
        "serving.start = lambda tools: (start(tools), signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM]))[0]\n"
        "main(['mcp', sys.argv[1]])"
    )
    with greeted(forest.path, command=[sys.executable, "-c", program]) as process:
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
