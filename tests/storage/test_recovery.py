"""A writer killed in the instant between making its commit durable and announcing it to readers."""

import signal
import subprocess
import sys

import pytest

# It commits, takes LMDB's write lock, turns the lock file's transaction number back by one, and dies.
DYING_WRITER = """
import mmap, os, signal, sys
from diskbm25 import Index

index = Index.open(sys.argv[1])
index.add([{"id": "last", "text": "larch"}])
transaction = index._environment._connection._lmdb.begin(write=True)
table = mmap.mmap(os.open(os.path.join(sys.argv[1], "lock.mdb"), os.O_RDWR), 64)
words = memoryview(table).cast("Q")
[place] = [place for place, word in enumerate(words) if word == transaction.id() - 1 and place in (1, 5, 6, 7)]
words[place] -= 1
os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it relies on the layout of LMDB's lock file")
def test_the_next_writer_builds_on_the_unannounced_commit(forest):
    assert subprocess.run([sys.executable, "-c", DYING_WRITER, forest.path]).returncode == -signal.SIGKILL
    assert "last" not in forest
    forest.add([{"id": "next", "text": "larch"}])
    assert forest.search("larch").ids == ["last", "next"]
