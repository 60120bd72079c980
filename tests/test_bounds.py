"""Time and memory follow the size of the job, however long a term, a value or a stretch of text is."""

import subprocess
import sys
import tracemalloc
from contextlib import contextmanager, suppress
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25 import InvalidArgument, Tokens, limits
from diskbm25.analysis import Analyzer, words
from diskbm25.indexing.builder import SegmentBuilder
from diskbm25.kernel.writing.runs import Runs
from diskbm25.search import running

from .support import numbered

HAN = [chr(0x4E00 + number) for number in range(3000)]


def han(length, seed=0):
    return "".join(Random(seed).choices([*HAN, *"\N{FULLWIDTH COMMA}" * 100], k=length))


@contextmanager
def python_heap_under(megabytes):
    tracemalloc.start()
    try:
        yield
        assert tracemalloc.get_traced_memory()[1] < megabytes * 2**20
    finally:
        tracemalloc.stop()


@pytest.fixture
def giants(make_index):
    index = make_index(filters={"tag": str}, store=False)
    index.add(
        [
            {"id": "giant", "text": "oak " + "v" * (4 << 20), "tag": "v" * (limits.FILTER_ROW_BYTES - 9)},
            {"id": "small", "text": "oak v7", "tag": "v7"},
        ]
    )
    return index


def test_many_values_beside_a_huge_one(giants):
    """Copying the huge value for each of these would take many minutes."""
    assert giants.search("oak", where={"tag": {"$in": [f"v{n}" for n in range(100_000)]}}).ids == ["small"]


NESTED_PREFIXES = """
import sys, threading
from diskbm25 import Index

def work():
    values = ["aaa" * depth + "b" for depth in range(4000)]
    with Index.create(sys.argv[1], filters={"tag": str}, store=False) as index:
        index.add({"id": id, "text": "oak", "tag": tag} for id, tag in enumerate(values))
        print(list(index.facets("oak", "tag", limit=len(values))["tag"]) == sorted(values))

threading.stack_size((128 if sys.version_info < (3, 14) else 256) << 10)
threading.Thread(target=work).start()
"""


def test_values_that_share_ever_longer_prefixes_are_sorted_on_a_short_stack(tmp_path):
    assert subprocess.check_output([sys.executable, "-c", NESTED_PREFIXES, tmp_path], text=True) == "True\n"


def test_a_search_copies_no_huge_neighbour(giants, monkeypatch):
    monkeypatch.setattr(running, "_idle", [])
    assert giants.search("v7 vv w", where={"tag": {"$in": ["v7", "vv", "w"]}}, ids=["small"]).ids == ["small"]
    assert giants.search("v7 vv w").ids == ["small"]
    assert running._idle[0].memory < 100_000
    assert giants.search("oak", where={"tag": {"$gt": "vvv"}}).ids == ["giant"]


def test_a_searcher_that_has_grown_is_not_kept(giants, monkeypatch):
    monkeypatch.setattr(running, "_idle", [])
    assert giants.search("oak", where={"tag": {"$lt": "w" * (3 << 20)}}).ids == ["giant", "small"]
    assert running._idle == []


def test_long_terms_are_listed_a_few_at_a_time(make_index):
    index = make_index([Tokens(f"{number:03}" + "x" * 50_000 for number in range(200))], store=False)
    with python_heap_under(1):
        assert [term[:3] for term, _ in index.terms()] == [f"{number:03}" for number in range(200)]


@pytest.fixture
def flushed(monkeypatch):
    """The number of documents in each segment that is flushed."""
    flushed, finish = [], SegmentBuilder.finish

    def counting(builder, *totals):
        flushed.append(builder.documents)
        return finish(builder, *totals)

    monkeypatch.setattr(SegmentBuilder, "finish", counting)
    return flushed


@pytest.mark.parametrize(("positions", "cost"), [(True, 8), (False, 4)])
@pytest.mark.parametrize("run", ["+".join("bcdefghjkl" * 5), "OakElm" * 25], ids=["sum", "identifier"])
def test_a_run_of_many_terms_is_flushed_by_what_they_take(make_index, flushed, run, positions, cost):
    """Each of the run's 50 terms takes 4 bytes, or 8 with positions."""
    index = make_index(store=False, identifiers=True, positions=positions)
    with index.writer(memory_mb=2) as writer:
        writer.add(numbered([f"{run} " * 20] * 1000))
    assert sum(flushed) == 1000
    assert 1 << 20 < max(flushed) * 20 * 50 * cost < 2 << 20


def test_han_is_flushed_by_what_its_terms_take(make_index, flushed):
    index = make_index(store=False)
    with index.writer(memory_mb=2) as writer:
        writer.add(numbered(han(500, seed) for seed in range(200)))
    assert sum(flushed) == 200
    assert max(flushed) * 500 * 40 < 2 << 20  # Each character brings a new pair, which takes 40 bytes or more.


@pytest.mark.parametrize("text", [han(24_000), "".join(HAN) * 8, "ก\u0e31" * 10_000], ids=["han", "unbroken", "marks"])
def test_the_terms_of_one_long_run_are_never_all_held(make_index, text):
    index = make_index(["warm"], store=False)
    with python_heap_under(1.5):
        index.add(numbered([text]))
        assert index.highlight(text, text[:2]).spans[0][0] == 0
        with suppress(InvalidArgument):  # Some have too many distinct terms.
            assert index.count(text) == 1


def test_the_cache_of_runs_counts_their_terms():
    asked = []
    runs = Runs(lambda run: asked.append(run) or list(run), 10, 9)
    runs.terms("abcdefghi b abcdefghi")
    assert asked == ["abcdefghi", "b", "abcdefghi"]


@given(st.text("中国かｶﾞก\u0e31\u3099a, ", max_size=30), st.integers(32, 35))
def test_a_stretch_gives_the_same_terms_in_pieces(text, piece):
    analyzer, text = Analyzer("english", ["国"], None), text * 5
    whole = list(analyzer.spans(text))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "_PIECE", piece)
        assert list(analyzer.spans(text)) == whole
        assert analyzer.terms(text) == [term for _, _, term in whole]
