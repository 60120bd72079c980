"""On real worker processes, each with a disk of its own."""

import json
import os
import random
import shutil
import signal
import time
from decimal import Decimal
from functools import partial
from pathlib import Path
from uuid import UUID

import dask.bag
import pytest

from diskbm25 import Index, IndexExists, IndexNotFound, InvalidArgument, InvalidDocument, SnapshotExpired
from diskbm25.cluster import ClusterShards, ShardLost, build, remove, serving, shard_of
from diskbm25.shards import Shards

_RNG = random.Random(0)
WORDS = ["oak", "elm", "ash", "fir", "yew", "box"]
# Ids repeat, within partitions and across them.
DOCUMENTS = [
    {"id": str(_RNG.randrange(300)), "text": " ".join(_RNG.choices(WORDS, k=1 + n % 4)), "year": n} for n in range(400)
]
QUERIES = ["oak", "elm ash", "fir yew box", "absent"]
SETTINGS = {"filters": {"year": int}}


def bag():
    return dask.bag.from_sequence(DOCUMENTS, npartitions=5)


def assert_like_one_build(reader, make_index, shards, **settings):
    whole = make_index(**SETTINGS, **settings)
    whole.add(sorted(DOCUMENTS, key=lambda document: shard_of(document["id"], shards)))
    assert len(reader) == len(whole)
    for options in {"k": 400}, {"offset": 3, "where": {"year": {"$lt": 200}}, "match": "all"}:
        assert reader.search_many(QUERIES, **options) == whole.search_many(QUERIES, **options)


def files_in(client, folder):
    listings = client.run(lambda: os.listdir(folder) if os.path.isdir(folder) else [])
    return sorted(name for names in listings.values() for name in names)


def on_shard(client, shards, folder, number, act):
    def run():
        [path] = Path(folder).glob(f"shard-{number:04}-*")
        return act(path)

    return client.run(run, workers=[shards.workers[number]])


def test_the_hash_is_stable():
    assert [shard_of(id, 1000) for id in ("123456789", 123456789)] == [0xCBF43926 % 1000] * 2


@pytest.mark.parametrize("id", [7.0, Decimal(7), UUID(int=7), Path("notes", "7.txt")])
def test_an_id_goes_to_the_shard_of_the_string_that_it_is_stored_as(make_index, id):
    index = make_index()
    index.add([{"id": id, "text": "oak"}])
    assert shard_of(id, 1000) == shard_of(*index.ids(), 1000)


def test_shards_in_place_downloaded_and_merged_are_one_build(client, make_index, tmp_path):
    built = build(client, bag(), "bag", shards=4, **SETTINGS)
    assert len(set(built.workers)) == 2
    assert built.settings == make_index(**SETTINGS).settings
    assert [name[:10] for name in files_in(client, "bag")] == [f"shard-000{n}" for n in range(4)]
    assert_like_one_build(ClusterShards(client, "bag"), make_index, 4)
    built.check_disjoint()
    built.download(tmp_path / "copy")
    assert_like_one_build(Shards.open(tmp_path / "copy"), make_index, 4)
    built.merge(tmp_path / "merged")
    assert_like_one_build(Index.open(tmp_path / "merged"), make_index, 4)
    for refused in partial(build, client, bag(), "bag"), partial(built.merge, tmp_path / "merged"):
        with pytest.raises(IndexExists):
            refused()
    with pytest.raises(InvalidArgument, match="colour"):
        built.search("oak", where={"colour": "red"})
    assert not any(client.run(lambda: len(serving._leases)).values())
    assert (remove(client, "bag"), files_in(client, "bag")) == (4, [])
    with pytest.raises(IndexNotFound):
        ClusterShards(client, "bag")


def test_files_and_dataframes_give_the_same_shards(client, make_index, tmp_path):
    import dask.dataframe
    import pandas

    paths = [tmp_path / "b.jsonl", tmp_path / "a.jsonl"]
    for path, part in zip(paths, (DOCUMENTS[:150], DOCUMENTS[150:]), strict=True):
        path.write_text("".join(json.dumps(document) + "\n" for document in part))
    frame = dask.dataframe.from_pandas(pandas.DataFrame(DOCUMENTS), npartitions=3)
    for folder, source in ("files", paths), ("frame", frame):
        assert_like_one_build(build(client, source, folder, **SETTINGS), make_index, 2)
    numbered = build(client, paths, "numbered", read_options={"number": True})
    assert (len(numbered), numbered.get(400)["year"]) == (400, 399)


def test_a_bag_may_name_its_id_and_leave_shards_empty(client):
    shards = build(client, dask.bag.from_sequence([{"key": 7, "text": "oak"}]), "few", shards=3, id="key")
    assert (shards.search("oak").ids, sorted(shards.sizes())) == (["7"], [0, 0, 1])


@pytest.mark.parametrize("bad", [{"text": "no id"}, "a string", {"id": "x", "text": {"a": 5}}])
def test_a_failed_build_leaves_no_shards(client, bad):
    with pytest.raises(InvalidDocument):
        build(client, dask.bag.from_sequence([*DOCUMENTS[:20], bad], npartitions=2), "bad")
    assert not [name for name in files_in(client, "bad") if name.startswith("shard")]


def test_bad_arguments_are_refused(client):
    arguments = [{"shards": 0}, {"language": "elvish"}, {"memory_mb": 0}, {"read_options": {"number": True}}]
    for source, options in (DOCUMENTS, {}), ("-", {}), ("absent.jsonl", {}), *((bag(), each) for each in arguments):
        with pytest.raises(InvalidArgument):
            build(client, source, "refused", **options)


def test_a_search_keeps_its_commit_and_sees_the_next(client):
    shards = build(client, bag(), "live", **SETTINGS)
    before = shards.search("oak")
    twin = next(document["id"] for document in DOCUMENTS if shard_of(document["id"], 2) == 0)

    def commit():
        on_shard(client, shards, "live", 1, lambda path: Index.open(path).add([{"id": twin, "text": "pine"}]))

    def outlive_the_lease():
        client.run(lambda: [expiry.function(*expiry.args) for _, expiry in list(serving._leases.values())] and None)

    def sizes_after(event, ask):
        ask(len)
        event()
        return ask(len, is_last=True)

    sizes = shards.sizes()
    assert shards._converse(partial(sizes_after, commit)) == sizes
    assert (len(shards), shards.search("oak") == before) == (sum(sizes) + 1, False)
    with pytest.raises(InvalidArgument, match=f"shards 0 and 1 both have the id '{twin}'"):
        shards.check_disjoint()
    with pytest.raises(SnapshotExpired):
        shards._converse(partial(sizes_after, outlive_the_lease))


def test_a_shard_is_followed_when_it_moves_and_missed_when_it_goes(client, tmp_path):
    shards = build(client, bag(), "moved", **SETTINGS)
    before, holder = shards.search("oak"), shards.workers[0]
    [disk] = [disk for worker, disk in client.run(os.getcwd).items() if worker != holder]
    Path(disk, "moved").mkdir(exist_ok=True)
    on_shard(client, shards, "moved", 0, lambda path: str(shutil.move(path, Path(disk, "moved"))))
    assert (shards.search("oak"), shards.workers[0] == holder) == (before, False)
    on_shard(client, shards, "moved", 0, shutil.rmtree)
    for act in partial(shards.search, "oak"), partial(shards.merge, tmp_path / "merged"):
        with pytest.raises(ShardLost, match="lacks shard 0 of 2"):
            act()
    assert list(tmp_path.iterdir()) == []


def test_a_worker_killed_mid_build_costs_nothing_and_after_it_is_an_error(client, make_index, tmp_path):
    killed = tmp_path / "killed"

    def analyzer(text):
        """Kills a worker that has spills, a finished shard and half of another, all of which go with its disk."""
        if list(Path().glob("killed/shard-*")) and "yew" in text:
            try:
                killed.touch(exist_ok=False)
            except FileExistsError:
                return text.split()
            os.kill(os.getpid(), signal.SIGKILL)
        return text.split()

    first_workers = set(client.nthreads())
    shards = build(client, bag(), "killed", shards=4, analyzer=analyzer, **SETTINGS)
    assert killed.exists()
    assert len(first_workers - set(client.nthreads())) == 1
    assert_like_one_build(shards, make_index, 4, analyzer=analyzer)

    victim = shards.workers[0]
    os.kill(client.run(os.getpid)[victim], signal.SIGKILL)
    while victim in client.nthreads():
        time.sleep(0.01)
    for act in partial(shards.search, "oak"), partial(len, shards):
        with pytest.raises(ShardLost):
            act()
    client.wait_for_workers(2, timeout=60)
