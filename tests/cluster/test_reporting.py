"""What a build says of its bad records, its repeated ids and its progress."""

import json
import os
import signal
import time
from pathlib import Path

import dask.bag
import pytest

from diskbm25 import InvalidDocument, sources
from diskbm25.cluster import build

from .test_cluster import DOCUMENTS, SETTINGS, assert_like_one_build, bag, files_in

# The last has the id of a good document, which must stay.
BAD = [{"text": "no id"}, {"id": "x", "text": {"a": 5}}, {"id": DOCUMENTS[0]["id"], "text": "oak", "year": "soon"}]
REPEATS = len(DOCUMENTS) - len({document["id"] for document in DOCUMENTS})


def test_files_lose_the_records_that_one_index_would(client, make_index, tmp_path):
    paths = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"]
    for path, part in zip(paths, (DOCUMENTS[:150], DOCUMENTS[150:]), strict=True):
        path.write_text("\n".join(["{broken", *map(json.dumps, part + BAD * 20)]))
    errors, expected = [], []
    built = build(client, paths, "skipping", on_error=errors.append, **SETTINGS)
    loaded = sources.load(make_index(**SETTINGS), sources.read(*paths, on_error=expected.append))
    assert built.report == (loaded.added, loaded.replaced, loaded.skipped) == (400, REPEATS, 122)
    assert list(map(repr, errors)) == list(map(repr, expected))
    assert_like_one_build(built, make_index, 2)


def test_bad_records_are_reported_once_even_if_they_are_read_twice(client, tmp_path):
    killed = tmp_path / "killed"

    def analyzer(text):
        if list(Path().glob("twice/.scratch-*/*/growing")):  # The shards are being indexed.
            try:
                killed.touch(exist_ok=False)
            except FileExistsError:
                return text.split()
            os.kill(os.getpid(), signal.SIGKILL)
        return text.split()

    errors, seen = [], []
    source = dask.bag.from_sequence([*DOCUMENTS[:20], "a string", *BAD] * 6, npartitions=6)
    watching = {"on_error": errors.append, "progress": lambda *step: seen.append(step)}
    built = build(client, source, "twice", analyzer=analyzer, **watching, **SETTINGS)
    assert killed.exists()
    assert (list(map(type, errors)), built.report.skipped) == ([InvalidDocument] * 24, 24)
    assert (max(done for _, done, _ in seen), seen[-1]) == (120, ("indexing", 120, 120))


def test_a_build_fails_if_every_record_is_bad_or_the_caller_says_so(client):
    def refuse(error):
        raise KeyError(error)

    with pytest.raises(sources.BadInput, match=r"every record was bad \(3 in all\)"):
        build(client, dask.bag.from_sequence(BAD), "none", on_error=id, **SETTINGS)
    with pytest.raises(KeyError):
        build(client, dask.bag.from_sequence(DOCUMENTS[:5] + BAD), "none", on_error=refuse, **SETTINGS)
    with pytest.raises(InvalidDocument):
        build(client, dask.bag.from_sequence(BAD), "none", progress=lambda *_: None, **SETTINGS)
    assert not [name for name in files_in(client, "none") if name.startswith("shard")]


def test_progress_is_seen_while_a_task_runs(client, tmp_path):
    noticed, seen = tmp_path / "noticed", []

    def analyzer(text):
        """Dawdles until the client has seen the task part of the way through."""
        time.sleep(0 if noticed.exists() else 0.02)
        return text.split()

    def progress(stage, done, total):
        seen.append((stage, done, total))
        if stage == "indexing" and 0 < done < total:
            noticed.touch()

    built = build(client, bag(), "watched", shards=1, analyzer=analyzer, progress=progress, **SETTINGS)
    assert noticed.exists()
    reading = [step for step in seen if step[0] == "reading"]
    assert seen == sorted(reading) + sorted(seen[len(reading) :])
    assert (reading[-1], seen[-1]) == (("reading", 400, None), ("indexing", 400, 400))
    assert built.report == (400, REPEATS, 0)
