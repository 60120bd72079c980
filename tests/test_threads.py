"""Work that goes to other threads is still done when none can be started."""

import subprocess
import sys

from diskbm25 import Index, threads

from .support import numbered, tuned

AT_EXIT = """
import atexit, sys
from diskbm25 import Index, tuning
tuning.batch_characters = 100
index = Index.create(sys.argv[1])
atexit.register(lambda: print(index.add({"id": n, "text": "oak elm"} for n in range(500)), index.count("oak")))
"""


def test_with_no_thread_to_spare(tmp_path, monkeypatch):
    refused = []

    def refuse(*call):
        refused.append(call)
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(threads, "start_new_thread", refuse)
    with tuned(batch_characters=100), Index.create(tmp_path) as index:
        assert index.add(numbered(["oak elm"] * 500)) == 500
        assert list(map(len, index.search_many(["oak", "ash"] * 20, threads=3))) == [10, 0] * 20
    assert len(refused) > 2


def test_a_write_as_the_program_exits(tmp_path):
    done = subprocess.run([sys.executable, "-c", AT_EXIT, tmp_path], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("500 500\n", "")
