"""Damage to our values is refused by searches and merges, and found by `check`."""

import random
from contextlib import suppress
from datetime import date

import pytest

from diskbm25 import CorruptIndex, Index, Tokens
from diskbm25.storage import keys
from diskbm25.storage.manifest import manifest_values, read_manifest

from ..storage.support import in_child, reseal, store, stored_values
from ..support import VOCABULARY, random_terms, tuned

QUERY = Tokens(VOCABULARY[:20])


@pytest.fixture
def path(tmp_path):
    """A closed index with every kind of value, and two segments."""
    rng = random.Random(1)
    documents = [{"id": n, "text": random_terms(rng, 12), "year": n % 5} for n in range(70)]
    with tuned(page_bytes=256, block_postings=8), Index.create(tmp_path / "it", filters={"year": int}) as index:
        index.add(documents[:50])
        with index.writer() as writer:
            writer.add(documents[45:])
            writer.set_record("position", 70)
        assert index.stats().segments == 2
    return tmp_path / "it"


def answers(index):
    return list(index.search(QUERY, 100, where={"year": {"$gte": 1}})), list(index.documents())


def flip(value, bit):
    flipped = bytearray(value)
    flipped[bit // 8] ^= 1 << bit % 8
    return bytes(flipped)


def test_a_flipped_bit_in_any_value(path, tmp_path):
    def work():
        rng, values = random.Random(2), stored_values(path)
        with Index.open(path) as index:
            right = answers(index)
        for key, value in values.items():
            store(path, key, flip(value, rng.randrange(8 * len(value))))
            with suppress(CorruptIndex), Index.open(path) as index:
                assert answers(index) == right
            for refuse in Index.check, Index.compact, lambda index: index.backup(tmp_path / "copy"):
                with pytest.raises(CorruptIndex, match="checksum"), Index.open(path) as index:
                    refuse(index)
            store(path, key, value)
        return {keys.stream_of(key) for key in values if key.startswith(keys.SEGMENTS)}

    assert in_child(work) >= {"postings", "skips", "terms", "tombstones", "recent", "documents", "filters", "ids"}
    assert not (tmp_path / "copy").exists()


def test_a_merge_refuses_damage_or_leaves_it_behind(path, tmp_path):
    rng, sound, refused = random.Random(3), (path / "data.mdb").read_bytes(), 0
    with Index.open(path) as index:
        right = answers(index)
    for key, value in stored_values(path).items():
        if key.startswith(keys.SEGMENTS):
            store(path, key, flip(value, rng.randrange(8 * len(value))))
            with Index.open(path) as index:
                try:
                    index.optimize()
                except CorruptIndex:
                    refused += 1
                else:
                    index.check()
                    assert answers(index) == right
            (path / "data.mdb").write_bytes(sound)
    assert refused > 10


def test_a_merge_refuses_a_document_past_the_end_of_its_stream(path):
    key = keys.page_key(1, "documents.index", 0)
    store(path, key, keys.seal(key, flip(keys.unseal(key, stored_values(path)[key]), 64 + 40)))
    with Index.open(path) as index, pytest.raises(CorruptIndex, match="cut short"):
        index.optimize()


def test_check_finds_any_missing_page(path):
    for key, value in stored_values(path).items():
        if key.startswith(keys.SEGMENTS) and keys.stream_of(key) != "waste":  # which is only a hint
            store(path, key, None)
            with Index.open(path) as index, pytest.raises(CorruptIndex):
                index.check()
            store(path, key, value)


def test_bits_that_flip_after_their_pages_were_verified(tmp_path):
    """A search keeps pointers to full pages, so it reads this damage unawares."""

    def work():
        rng = random.Random(4)
        with Index.create(tmp_path) as index, open(tmp_path / "data.mdb", "r+b", buffering=0) as file:
            index.add({"id": n, "text": random_terms(rng, 30)} for n in range(6000))
            index.close()
            pages = [value for value in stored_values(tmp_path).values() if len(value) > 16_000]
            whole, index = file.read(), Index.open(tmp_path)
            for page in pages:
                index.search(Tokens(VOCABULARY), 100)
                for _ in range(5):
                    file.seek(whole.index(page))
                    file.write(flip(page, rng.randrange(8 * len(page))))
                    with suppress(CorruptIndex):
                        index.search(Tokens(VOCABULARY), 100)
                with pytest.raises(CorruptIndex, match="checksum"):
                    index.check()
                file.seek(whole.index(page))
                file.write(page)
            return len(pages)

    assert in_child(work) > 3


@pytest.mark.parametrize(
    "change, cause",
    [
        (lambda info: {"live_length": info.live_length + 1}, "lengths"),
        (lambda info: {"dead": info.dead + 1}, "tombstones"),
        (lambda info: {"dead": 0, "recent": 0, "live_length": info.live_length}, "lengths"),
        (lambda info: {"a": info.a / 2}, "bound"),
        (lambda info: {"a": info.a * 4}, "threshold"),
        (lambda info: {"documents": info.documents + 1}, "impossible"),
        (lambda info: {"id": info.id + 1}, "one id to two"),
    ],
)
def test_check_finds_wrong_statistics_and_bounds_under_valid_checksums(path, change, cause):
    manifest = read_manifest(stored_values(path).get)
    first, second = manifest.segments
    store(
        path,
        keys.MANIFEST,
        manifest_values(manifest._replace(segments=(first._replace(**change(first)), second)))[keys.MANIFEST],
    )
    with pytest.raises(CorruptIndex, match=cause), Index.open(path) as index:
        index.check()


def test_check_finds_a_wrong_length_under_a_valid_checksum(path):
    key = keys.page_key(1, "lengths", 0)
    store(path, key, keys.seal(key, flip(keys.unseal(key, stored_values(path)[key]), 8 * 47)))  # a dead document's
    with Index.open(path) as index, pytest.raises(CorruptIndex, match="segment 1"):
        index.check()


@pytest.mark.parametrize(
    ("kind", "value", "stored"),
    [(str, "yew", b"yew"), ("any", "yew", b"yew"), (date, date.max, date.max.toordinal().to_bytes(3, "big"))],
)
def test_a_facet_refuses_a_value_that_is_not_of_its_type(tmp_path, kind, value, stored):
    with Index.create(tmp_path, filters={"tag": kind}) as index:
        index.add({"id": 0, "text": "oak", "tag": value})
    reseal(tmp_path, "filters", stored, b"\xfe" * 3)
    with Index.open(tmp_path) as index, pytest.raises(CorruptIndex, match="filter 'tag'"):
        index.facets("oak", ["tag"])


def test_feedback_refuses_a_hit_whose_id_is_not_listed(tmp_path):
    with Index.create(tmp_path) as index:
        index.add({"id": "yew", "text": "oak"})
    reseal(tmp_path, "ids", b"yew", b"fir")
    with Index.open(tmp_path) as index, pytest.raises(CorruptIndex, match="by its id"):
        index.search("oak", feedback=True)


def test_check_finds_an_id_that_is_live_twice(make_index):
    index = make_index(["oak"] * 9)
    index.close()
    [before] = read_manifest(stored_values(index.path).get).segments
    with Index.open(index.path) as index:
        index.add({"id": 0, "text": "elm"})
    manifest = read_manifest(stored_values(index.path).get)
    store(
        index.path,
        keys.MANIFEST,
        manifest_values(manifest._replace(segments=(before, manifest.segments[1])))[keys.MANIFEST],
    )
    with Index.open(index.path) as index, pytest.raises(CorruptIndex, match="live in both"):
        index.check()
