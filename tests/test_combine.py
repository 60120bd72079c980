"""A merge equals one build, leaves its sources alone, and lands whole or not at all."""

import os
import random
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import diskbm25
from diskbm25 import Index, merge
from diskbm25.indexing import draft
from diskbm25.maintenance import combine

from .oracle import Oracle
from .storage.support import contents, in_child
from .support import numbered, random_terms, small_sizes, tuned
from .systems import KILLED, WINDOWS, forks, limits_file_size


@pytest.fixture
def target(tmp_path):
    return tmp_path / "merged"


@pytest.fixture
def pair(make_index):
    return [make_index(["oak elm", "ash"]).path, make_index(["yew"]).path]


def during_the_merge(action):
    """Runs `action` once the kernel's view of the sources is open."""
    real = draft.merge_segments
    return mock.patch.object(draft, "merge_segments", lambda *arguments: (action(), real(*arguments))[1])


@settings(max_examples=20)
@given(small_sizes, st.integers(0, 2**32), st.booleans(), st.sampled_from([2, 3, 32]))
def test_it_equals_one_build(sizes, seed, store, fan_in):
    rng, oracle, shape = random.Random(seed), Oracle(), {"filters": {"year": int}, "store": store}
    with tempfile.TemporaryDirectory() as folder, tuned(**sizes), mock.patch.object(combine, "FAN_IN", fan_in):
        paths, everything = [Path(folder, str(number)) for number in range(rng.randint(1, 5))], []
        for path in paths:
            with Index.create(path, **shape) as source:
                known = {}
                for _ in range(rng.randint(0, 3)):
                    ids = map(str, rng.sample(range(60), rng.randint(1, 25)))
                    added = {id: {"id": id, "text": random_terms(rng, 12), "year": rng.randint(0, 3)} for id in ids}
                    with source.writer() as writer:
                        writer.add(added.values())
                        writer.delete(rng.sample(range(60), 5))
                    known |= added
                everything += [known[id] for id in source]
        for document in everything:
            oracle.add(document["id"], document["text"])
        report = merge(paths, Path(folder, "merged"))
        with Index.open(Path(folder, "merged")) as merged, Index.create(Path(folder, "built"), **shape) as built:
            built.add(everything)
            assert report == (merged.check().documents, len(everything) - len(built))
            assert list(merged) == list(built)
            assert list(merged.terms()) == list(built.terms())
            for query in (random_terms(rng, 6) for _ in range(5)):
                oracle.verify(merged.search(query), query)
                for where in None, {"year": 1}:
                    assert merged.search(query, 100, where=where) == built.search(query, 100, where=where)


def test_the_later_record_wins_and_the_result_takes_writes(make_index, target):
    sources = [make_index(["oak"]), make_index()]
    for number, source in enumerate(sources):
        with source.writer() as writer:
            writer.set_record("shared", number)
            writer.set_record(f"own {number}", [number])
    merge([source.path for source in sources], target)
    with Index.open(target) as merged:
        assert dict(merged.records()) == {"own 0": [0], "own 1": [1], "shared": 1}
        merged.add(numbered(["elm", "elm oak"]))
        assert merged.search("oak").ids == ["1"]
        assert merged.check().documents == 2


def test_an_analyzer_function_is_not_needed(make_index, target):
    merge([make_index(["Oak elm"], analyzer=str.split).path], target)
    with Index.open(target, analyzer=str.split) as merged:
        assert (merged.search("Oak").ids, merged.search("oak").ids) == (["0"], [])


def test_a_source_may_be_given_twice(pair, target):
    assert merge([*pair, pair[0]], target) == (2, 3)
    with Index.open(target) as merged:
        assert merged.get(0)["text"] == "oak elm"


@pytest.mark.parametrize(
    "other", [{"fields": {"text": 2}}, {"language": "german"}, {"filters": {"a": int}}, {"store": False}, {"k1": 1}]
)
def test_differing_settings_are_refused_by_name(make_index, pair, target, other):
    odd = make_index(["oak"], **other).path
    message = rf"{re.escape(str(odd))} differs from .* in {next(iter(other))} \("
    with pytest.raises(diskbm25.SettingsMismatch, match=message):
        merge([*pair, odd], target)
    assert not target.exists()


@pytest.mark.parametrize(("other", "advice"), [({"k1": 1}, "; reindex one"), ({"store": False}, "; build one again")])
def test_reindexing_is_advised_only_where_it_can_help(make_index, pair, target, other, advice):
    paths = [pair[0], make_index(["oak"], **other).path]
    with pytest.raises(diskbm25.SettingsMismatch, match=advice):
        merge(paths, target)
    with pytest.raises(diskbm25.SettingsMismatch, match=advice):
        diskbm25.Shards(paths)


def test_wrong_paths_are_refused(pair, target, tmp_path):
    for sources in [], pair[0], [pair[0], None], None:
        with pytest.raises(diskbm25.InvalidArgument, match="list of the paths"):
            merge(sources, target)
    with pytest.raises(diskbm25.IndexNotFound):
        merge([*pair, tmp_path / "absent"], target)
    with pytest.raises(diskbm25.IndexExists):
        merge(pair, pair[0])
    with pytest.raises(diskbm25.NotAnIndex, match="holds other data"):
        merge(pair, tmp_path)
    assert not target.exists()


def test_damage_is_not_copied(make_index, target):
    source = make_index(["xylophone"], language="none", store=False)
    source.close()
    data = Path(source.path, "data.mdb")
    data.write_bytes(data.read_bytes().replace(b"xylophone", b"xylophona"))
    with pytest.raises(diskbm25.CorruptIndex, match=re.escape(f"checksum, in one of {source.path}")):
        merge([source.path], target)
    assert not target.exists()


def test_an_interrupted_merge_leaves_nothing(pair, target):
    with during_the_merge(mock.Mock(side_effect=KeyboardInterrupt)), pytest.raises(KeyboardInterrupt):
        merge(pair, target)
    assert not target.exists()


def test_a_killed_merge_leaves_no_index_and_can_be_run_again(pair, target):
    script = (
        "import os, sys, diskbm25.storage.batch as batch, diskbm25\n"
        "batch.Batch.publish = lambda *_: os.kill(os.getpid(), 9)\n"
        "diskbm25.merge(sys.argv[2:], sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, target, *pair]).returncode == KILLED
    with pytest.raises(diskbm25.NotAnIndex):
        Index.open(target)
    assert merge(pair, target).documents == 2
    assert sorted(os.listdir(target)) == ["data.mdb", "lock.mdb", "writer.lock"]


def test_read_only_sources_are_left_as_they_were(pair):
    with tempfile.TemporaryDirectory() as public:  # other users cannot reach pytest's folders
        os.chmod(public, 0o777)
        sources = [Path(public, "first"), Path(public, "second")]
        for original, source in zip(pair, sources, strict=True):
            merge([original], source)  # which also imports all that the stranger may be unable to
            for path in *source.iterdir(), source:
                path.chmod(0o555)
        before = list(map(contents, sources))

        def as_a_stranger():
            if not WINDOWS and os.geteuid() == 0:
                os.setuid(65534)
            return merge(sources, Path(public, "merged"))

        assert in_child(as_a_stranger) == (2, 1)
        assert list(map(contents, sources)) == before


def test_writes_to_a_source_meanwhile_neither_wait_nor_show(make_index, target):
    documents = numbered(f"oak w{number}" for number in range(3000))
    source = make_index()
    source.add(documents)

    def rewrite():
        for _ in range(3):
            source.add(numbered(["elm"] * 3000))
            source.optimize()

    writer = threading.Thread(target=rewrite)
    with during_the_merge(lambda: writer.ident or (writer.start(), writer.join())):
        merge([source.path], target)
    with Index.open(target) as merged:
        assert list(merged.documents()) == documents
        assert (merged.count("oak"), source.count("oak")) == (3000, 0)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@forks
def test_a_fork_meanwhile_waits_for_the_sources_maps(pair, target):
    forker = threading.Thread(target=lambda: os.waitpid(os.fork() or os._exit(0), 0))
    waited = []
    with during_the_merge(lambda: (forker.start(), forker.join(0.1), waited.append(forker.is_alive()))):
        assert merge(pair[::-1], target).documents == 2
    forker.join()
    assert waited == [True]


@limits_file_size
def test_more_sources_than_a_process_may_have_open(tmp_path, target):
    paths = [tmp_path / str(number) for number in range(100)]
    for number, path in enumerate(paths):
        with Index.create(path) as source:
            source.add(numbered(["old", "oak"], number))
    limited = ["bash", "-c", 'ulimit -n 256; exec "$@"', "-", sys.executable, "-m", "diskbm25"]
    subprocess.run([*limited, "merge", target, *paths], check=True)
    with Index.open(target) as merged:
        assert list(merged) == list(map(str, range(101)))
        assert merged.search("oak").ids == ["100"]
