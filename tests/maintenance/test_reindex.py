"""A reindex gives what a fresh build would, to every handle, or else leaves the index as it was."""

import os
import pickle
import threading
import time
from datetime import date
from unittest import mock

import pytest

from diskbm25 import Busy, Index, InvalidArgument, InvalidDocument, ReadOnly, SettingsMismatch, StorageError
from diskbm25.sources import BadInput, load, read, sync_folder
from diskbm25.storage.batch import Batch

from ..memory import peak_memory
from ..storage.support import PATIENCE, Child, ballast, in_child, repeating, stored_segments
from ..storage.test_growth import map_size
from ..support import tuned
from ..systems import die, limit_file_size, limits_file_size

SMALL = {"flush_documents": 7, "batch_characters": 300, "transaction_bytes": 2048, "page_bytes": 256}
DOCUMENTS = [
    {"id": str(n), "title": f"Häuser {n % 3}", "text": "the running dogs" + " oak" * (n % 4), "year": 2000 + n % 5}
    for n in range(40)
]


def state(reader):
    hits = reader.search("the running Häuser oak", 100)
    return reader.settings, list(reader.documents()), list(reader.terms()), list(hits), list(reader.records(""))


def filled(index):
    for start in range(0, 40, 15):
        index.add(DOCUMENTS[start : start + 15])
    with index.writer() as writer:
        writer.add(DOCUMENTS[3:5])
        writer.delete(["0", "20"])
        writer.set_record("note", [1, date(2020, 1, 1)])
    return index


@pytest.fixture
def index(make_index):
    return filled(make_index())


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"fields": {"title": 3, "text": 1}, "k1": 0.9, "b": 0.4},
        {"language": "german", "filters": {"year": int}},
        {"stop_words": ["oak"], "identifiers": True},
        {"analyzer": str.split},
    ],
)
def test_it_equals_a_fresh_index_in_one_commit(index, make_index, changes):
    commit, done = index.commit, []
    with tuned(**SMALL):
        index.reindex(**changes, progress=done.append)
    assert state(index) == state(filled(make_index(**changes)))
    assert (index.commit, sum(done)) == (commit + 1, 38)


def test_settings_that_are_not_given_are_kept(make_index):
    settings = {"fields": {"title": 2}, "filters": {"year": int}, "stop_words": ["oak"], "identifiers": True, "b": 0.1}
    index = make_index(**settings)
    index.reindex(language="german")
    assert index.settings == make_index(**settings, language="german").settings
    index.reindex(filters={}, stop_words=None)
    assert (index.settings.filters, index.settings.stop_words) == (
        {},
        make_index(language="german").settings.stop_words,
    )


def test_an_analyzer_is_needed_until_it_is_dropped(make_index):
    index = make_index(["Running dogs"], analyzer=str.split)
    index.reindex(k1=1)
    assert index.search("Running").ids == ["0"]
    with Index.open(index.path) as bare:
        with pytest.raises(SettingsMismatch, match="analyzer=split"):
            bare.reindex()
        bare.reindex(analyzer=None, language="english")
    assert index.search("run").ids == pickle.loads(pickle.dumps(index)).search("run").ids == ["0"]


def test_a_new_analyzer_serves_from_the_moment_of_the_commit_and_only_if_that_lands(make_index):
    def publish_and_search(*arguments):
        publish(*arguments)
        found.extend(index.search("Running").ids)  # Another thread may do this before the reindex has returned.

    index, publish, found = make_index(["Running dogs"], analyzer=str.split), Batch.publish, []
    with mock.patch.object(Batch, "publish", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        index.reindex(analyzer=str.rsplit)
    assert pickle.loads(pickle.dumps(index)).search("Running").ids == ["0"]
    with mock.patch.object(Batch, "publish", publish_and_search):
        index.reindex(analyzer=str.rsplit)
    assert found == ["0"]


def test_what_is_refused_changes_nothing(index, make_index):
    before = state(index), index.commit
    for changes, error in ({"store": False}, InvalidArgument), ({"b": 7}, InvalidArgument), ({"feilds": []}, TypeError):
        with pytest.raises(error):
            index.reindex(**changes)
    with pytest.raises(InvalidArgument, match="store=False"):
        make_index(["oak"], store=False).reindex()
    with Index.open(index.path, readonly=True) as reader, pytest.raises(ReadOnly):
        reader.reindex()
    with index.writer(), pytest.raises(Busy):
        index.reindex(timeout=0)
    assert (state(index), index.commit) == before


# Other handles

FIRST_CALLS = {
    "search": lambda index: index.search("running dogs", where={"year": 2001}).ids,
    "search_many": lambda index: [hits.ids for hits in index.search_many(["running", "run"], threads=2)],
    "count": lambda index: index.count("oak", exclude="running"),
    "score": lambda index: list(index.score("the running", ["1"])),
    "explain": lambda index: index.explain("the running", "1"),
    "statistics": lambda index: index.statistics("the running"),
    "similar": lambda index: index.similar("1").ids,
    "term_counts": lambda index: index.term_counts("1"),
    "analyze": lambda index: index.analyze("the running"),
    "highlight": lambda index: index.highlight("the run, running", "the running"),
    "ids": lambda index: list(index.ids({"year": 2001})),
    "documents": lambda index: list(index.documents({"year": 2001})),
    "settings": lambda index: index.settings,
    "snapshot": lambda index: in_snapshot(index),
    "add": lambda index: (index.add([{"id": "new", "text": "jumping", "year": 1}]), state(index)),
    "delete": lambda index: index.delete(where={"year": 2001}),
    "optimize": lambda index: (index.delete("1"), index.optimize(), list(index.ids({"year": 2001}))),
}


def in_snapshot(index):
    with index.snapshot() as snapshot:
        return state(snapshot)


@pytest.mark.parametrize("call", FIRST_CALLS)
def test_the_first_call_after_another_process_reindexes_follows_it(make_index, call):
    changes = {"language": "none", "filters": {"title": str, "year": int}, "k1": 0.5}
    index = filled(make_index(filters={"year": float}))
    state(index)
    in_child(lambda: index.reindex(**changes))
    assert FIRST_CALLS[call](index) == FIRST_CALLS[call](filled(make_index(**changes)))


def test_a_snapshot_and_an_unfinished_walk_keep_their_own_settings(make_index):
    index = filled(make_index(filters={"year": int}))
    before, expected = state(index), list(index.ids({"year": 2001}))
    with index.snapshot() as snapshot:
        walk = index.ids({"year": 2001})
        first = next(walk)
        index.reindex(language="none", filters={"title": str})
        assert index.search("run").ids == []
        assert state(snapshot) == before
        assert [first, *walk] == list(snapshot.ids({"year": 2001})) == expected
    with pytest.raises(InvalidArgument, match="year"):
        index.search("oak", where={"year": 2001})


@pytest.mark.parametrize("elsewhere", [False, True])
def test_busy_readers_never_mix_one_commits_analysis_with_anothers_terms(index, elsewhere):
    def alternate():
        for language in ["none", "english"] * 8:
            index.reindex(language=language, filters={"year": int} if language == "none" else {"a": str, "year": int})

    def search(reader):  # Each language indexes "running" under a term that the other lacks.
        assert reader.count("running") == len(reader.search("running", 100)) == 38
        assert reader.count("running", where={"year": 2001}) == 8
        assert [len(hits) for hits in reader.search_many(["running"] * 3, 100)] == [38] * 3

    def search_a_snapshot():
        with index.snapshot() as snapshot:
            search(snapshot)

    index.reindex(filters={"year": int})
    with Index.open(index.path) as other, repeating(lambda: search(index), lambda: search(other), search_a_snapshot):
        in_child(alternate) if elsewhere else alternate()


def test_a_writer_that_waited_for_another_process_writes_under_its_new_settings(index):
    def reindex(pipe):
        def pause(_):
            pipe.send("it holds the lock")
            time.sleep(0.03)

        index.reindex(language="none", filters={"year": int}, progress=pause)

    writer = index.writer()
    with Child(reindex) as child:
        child.receive()
        with writer:
            writer.add([{"id": "new", "text": "jumping", "year": 1}])
    assert index.search("jumping", where={"year": 1}).ids == ["new"]


def test_so_does_one_that_waited_for_another_thread(index):
    def pause(_):
        if not waiting.ident:
            waiting.start()
            time.sleep(0.03)

    waiting = threading.Thread(target=index.add, args=[[{"id": "new", "text": "jumping", "year": 1}]])
    index.reindex(language="none", filters={"year": int}, progress=pause)
    waiting.join(PATIENCE)
    assert index.search("jumping", where={"year": 1}).ids == ["new"]


# Failures


def assert_as_it_was(path, before):
    """The next writer must also free all that the failed reindex wrote."""
    with Index.open(path) as index:
        assert state(index) == before
        index.check()
        index.delete("absent")
        segments = index.stats().segments
    assert len(stored_segments(path)) == segments


@pytest.mark.parametrize(
    ("odd", "changes"),
    [
        ({"year": "soon"}, {"filters": {"year": int}}),
        ({"year": 2.5}, {"filters": {"year": int}}),
        ({"title": b"bytes"}, {"fields": ["title"]}),
    ],
)
def test_a_refused_document_is_named(index, odd, changes):
    index.add([{"id": "odd one", "text": "oak", **odd}])
    before = state(index)
    with tuned(**SMALL), pytest.raises(InvalidDocument, match=r"'odd one'.*Nothing was changed"):
        index.reindex(**changes)
    assert state(index) == before
    index.close()
    assert_as_it_was(index.path, before)


@limits_file_size
def test_a_full_disk_loses_nothing(index):
    def work():
        limit_file_size(index.stats().file_bytes + 100_000)
        with tuned(transaction_bytes=1 << 16), pytest.raises(StorageError, match="disk space"):
            index.reindex(language="none")
        return state(index)

    index.add(ballast(1000))
    index.compact()
    before = state(index)
    assert in_child(work) == before
    index.close()
    assert_as_it_was(index.path, before)


def test_a_kill_just_before_the_commit_loses_nothing(index):
    def work():
        with tuned(**SMALL), mock.patch.object(Batch, "publish", lambda *_: die()):
            index.reindex(language="none")

    before, segments = state(index), index.stats().segments
    with pytest.raises(EOFError):
        in_child(work)
    index.close()
    assert len(stored_segments(index.path)) > segments
    assert_as_it_was(index.path, before)


# Size


@pytest.mark.slow
def test_the_heap_does_not_grow_with_the_documents(make_index):
    def peak(kilobytes):
        index = make_index()
        index.add(ballast(kilobytes))
        peaks = []
        for _ in range(2):  # Python's table of interned strings, which takes megabytes, may be made anew during one.
            with tuned(transaction_bytes=1 << 16, batch_characters=1 << 16), peak_memory() as most:
                index.reindex(memory_mb=1)
            peaks.append(most.bytes)
        return min(peaks)

    assert peak(32_000) < 1.5 * peak(8000) < 4_000_000


def test_the_map_may_grow_during_it(make_index):
    def analyzer(text):  # A title gives so many terms that searching titles makes the index many times larger.
        return [os.urandom(20).hex() for _ in range(1000)] if "Häuser" in text else text.split()

    with tuned(least_map_bytes=1 << 16, transaction_bytes=1 << 14, batch_characters=200, flush_documents=7):
        index = filled(make_index(analyzer=analyzer))
        before, sizes = list(index.documents()), [map_size(index)]
        with repeating(lambda: index.search("oak")):
            index.reindex(fields=["title", "text"], progress=lambda _: sizes.append(map_size(index)))
    assert sizes[-1] > sizes[0]
    assert list(index.documents()) == before
    assert index.count("the") == 38


# Inputs


def test_folder_sync_goes_on(make_index, tmp_path):
    index, folder = make_index(), tmp_path / "notes"
    folder.mkdir()
    for name in "oak", "elm", "yew":
        (folder / f"{name}.txt").write_text(f"growing {name}")
        os.utime(folder / f"{name}.txt", (1, 1))
    sync_folder(index, folder)
    index.reindex(language="none", filters={"path": str})
    (folder / "elm.txt").unlink()
    (folder / "ash.txt").write_text("growing ash")
    synced = sync_folder(index, folder)
    assert (synced.files_read, synced.files_unchanged, synced.files_removed) == (1, 2, 1)
    assert index.count("growing") == index.count("growing", where={"path": {"$exists": True}}) == 3


def test_a_stopped_build_resumes(make_index, tmp_path):
    index, table = make_index(filters={"year": int}), tmp_path / "rows.csv"
    table.write_text("id,text,year,price\n" + "".join(f"{n},oak,{'old' if n == 7 else n},{n}.5\n" for n in range(10)))
    with pytest.raises(BadInput):
        load(index, read(table), commit_every=3)
    index.reindex(filters={"price": float})
    loaded = load(index, read(table), commit_every=3)
    assert (loaded.resumed, loaded.added) == (6, 4)
    assert list(index.ids({"price": {"$gt": 4}})) == list("456789")


@pytest.mark.parametrize(
    ("kind", "cells", "how"),
    [
        (int, ["2020", "", " 7 "], {}),
        (float, ["1.234,5", "2,25"], {"decimal": ","}),
        (bool, ["true", "FALSE"], {}),
        (date, ["03/04/2024"], {"date_format": "%d/%m/%Y"}),
        (str, ["oak", "007"], {}),
    ],
)
def test_strings_under_a_new_filter_are_read_as_the_tables_cells_were(make_index, tmp_path, kind, cells, how):
    table = tmp_path / "rows.tsv"
    table.write_text("id\ttext\tvalue\n" + "".join(f"{n}\toak\t{cell}\n" for n, cell in enumerate(cells)))
    index, fresh = make_index(), make_index(filters={"value": kind})
    load(index, read(table))
    load(fresh, read(table, **how))
    index.reindex(filters={"value": kind}, **how)
    assert list(index.documents()) == list(fresh.documents())
    assert list(index.ids({"value": fresh.get(0)["value"]})) == ["0"]


def test_a_string_that_the_filter_takes_as_it_is_stays_a_string(index):
    index.add([document := {"id": "dated", "text": "oak", "day": "2024-05-31"}])
    index.reindex(filters={"day": date})
    assert list(index.documents({"day": {"$gt": date(2024, 5, 1)}})) == [document]
