"""Heap follows the page or the distinct values, and not the matches.

`tracemalloc` does not see the kernel's memory, so a new process asks the questions under a limit on all of its heap.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from diskbm25 import Index, Tokens
from diskbm25.query import And

DOCUMENTS = 100_000
ALLOWED_BYTES = 4 * DOCUMENTS


def write(path, count):
    """The numbers rise, so going down, each match is better than all before it."""
    text = Tokens(["oak", "elm"])
    with Index.create(path, filters={"number": int, "tag": str}, store=False, positions=False) as index:
        index.add({"id": n, "text": text, "number": n, "tag": f"tag {n % 50}"} for n in range(count))


def ask_all(index):
    last = len(index) - 1
    for query in "oak", None, And("oak", "elm"):
        assert index.search(query, sort=["-number", "tag"]).ids[0] == str(last)
        assert index.search(query, group_by="number").ids[0] == "0"
        assert index.search(query, group_by="number", sort="-number").ids[0] == str(last)
        assert index.search(query, group_by="tag", sort="-number").ids[0] == str(last)
        assert index.count(query, group_by="tag") == 50
        counts = index.facets(query, {"tag": None, "number": [0, 10, 10**6]})
        assert (counts["tag"]["tag 0"], counts["number"]) == (len(index) // 50, {0: 10, 10: len(index) - 10})


def ask_under_a_limit(small, large):
    import resource

    with Index.open(small, readonly=True) as index:
        ask_all(index)  # This imports what is needed, and makes the working memory that every search has.
    with Index.open(large, readonly=True) as index:
        used = 1024 * int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1])
        resource.setrlimit(resource.RLIMIT_DATA, (used + ALLOWED_BYTES, resource.RLIM_INFINITY))
        ask_all(index)
        # The limit does hold. One large request shows it, since Python can lose an exception once no byte is left.
        with pytest.raises(MemoryError):
            bytearray(8 * ALLOWED_BYTES)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits all of a process's heap")
def test_less_than_four_bytes_a_match(tmp_path):
    small, large = str(tmp_path / "small"), str(tmp_path / "large")
    write(small, 100)
    write(large, DOCUMENTS)
    code = f"from {__name__} import ask_under_a_limit; ask_under_a_limit({small!r}, {large!r})"
    environment = os.environ | {"PYTHONMALLOC": "malloc"}  # Python's own allocator takes a megabyte at a time.
    subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[2], env=environment, check=True)
