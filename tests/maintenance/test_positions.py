"""`check` finds wrong positions, counts, field lengths and words under valid checksums. Plain queries read none."""

import pytest

from diskbm25 import CorruptIndex, Index
from diskbm25.query import Phrase
from diskbm25.storage import keys, segment
from diskbm25.storage.manifest import manifest_values, read_manifest

from ..storage.support import reseal, store, stored_values
from ..support import tuned

FIELDS = {"title": 2, "text": 1, "note": 1}
DOCUMENTS = [
    {"id": "a", "title": "Ponies", "text": "the pony"},
    {"id": "b", "text": ["pony", "pony"]},
    {"id": "c", "text": "pony", "note": "дуб"},
]
PONY, PONIES, OAK = b"y\0\3i", b"ies\0\4", "дуб".encode() + b"\0\6"  # the ends of three words' keys


@pytest.fixture
def path(tmp_path):
    """Blocks of two make the list of `poni` a long one."""
    with tuned(block_postings=2), Index.create(tmp_path, fields=FIELDS, store=False) as index:
        index.add(DOCUMENTS)
        index.check()
    return tmp_path


def assert_found(path, cause):
    with pytest.raises(CorruptIndex, match=cause), Index.open(path) as index:
        index.check()


@pytest.mark.parametrize(
    ("stream", "old", "new", "cause"),
    [
        pytest.param("positions", "0d 00 a0", "0d 01 a0", "frequency", id="moved to a field of another weight"),
        pytest.param("positions", "02 02 ff", "02 01 ff", "field's length", id="moved to a field of the same weight"),
        pytest.param("positions", "02 02 ff", "02 03 ff", "outside its document's fields", id="moved to no field"),
        pytest.param("positions", "0d 00 a0", "1f 00 a0", "cut short", id="too wide"),
        pytest.param("positions", "0d 00 a0", "00 00 a0", "frequency", id="too narrow"),
        pytest.param("positions", "03 01 01 01 ff", "02 01 01 01 ff", "frequency", id="a count too low"),
        pytest.param("positions", "03 01 01 01 ff", "03 02 01 01 ff", "cut short", id="a count too high"),
        pytest.param("positions.index", "0a", "09", "positions", id="a block's end"),
        pytest.param("lengths.fields", "01 01 00 00 02", "02 00 00 00 02", "field's length", id="between fields"),
        pytest.param("lengths.fields", "01 01 00 00 02", "01 02 00 00 01", "field's length", id="between documents"),
    ],
)
def test_wrong_positions_and_field_lengths(path, stream, old, new, cause):
    reseal(path, stream, bytes.fromhex(old), bytes.fromhex(new))
    assert_found(path, cause)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        pytest.param(PONY, b"yz\3i", "malformed", id="no end to the word"),
        pytest.param(PONY, b"yzz\0", "malformed", id="nothing after the word"),
        pytest.param(PONY, b"y\0\5i", "malformed", id="shares more than it has"),
        pytest.param(PONY, b"y\0\3x", "no term", id="a missing term"),
        pytest.param(PONY, b"\x80\0\3i", "not text", id="a stray byte"),
        pytest.param(PONY, b"\xd0\0\3i", "not text", id="half a character"),
        pytest.param(b"\xfcthe", b"\xfc\xc1\x81e", "not text", id="an overlong stop word"),
        pytest.param(PONIES + b"\1\0", PONIES + b"\7\0", "outside", id="in a document that is not there"),
        pytest.param(PONIES + b"\1\0", PONIES + b"\1\1", "add up", id="a majority that it lacks"),
        pytest.param(OAK + b"\0\1", OAK + b"\3\0", "not among", id="in a document that lacks its term"),
        pytest.param(OAK + b"\0\1", OAK + b"\0\2", "add up", id="in more documents than its term"),
        pytest.param(OAK + b"\0\1", OAK + b"\0\0", "empty", id="in no document"),
        pytest.param(b"\xfcthe\1\3", b"\xfcthe\1\0", "no positions", id="a stop word without positions"),
    ],
)
def test_wrong_words(path, old, new, cause):
    reseal(path, "terms", old, new)
    assert_found(path, cause)


def without(streams, name):
    return {other: size for other, size in streams.items() if other != name}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda info: {"field_lengths": [2, 3, 1]}, "fields' lengths"),
        (lambda info: {"field_lengths": [*info.field_lengths, 0]}, "number of fields"),
        (lambda info: {"field_lengths": []}, "number of fields"),
        (lambda info: {"streams": without(info.streams, "positions")}, "positions"),
        (lambda info: {"streams": {**info.streams, "lengths.fields": 8}}, "a length for each field"),
    ],
)
def test_a_wrong_record(path, change, cause):
    manifest = read_manifest(stored_values(path).get)
    [info] = manifest.segments
    changed = manifest._replace(segments=(info._replace(**change(info)),))
    store(path, keys.MANIFEST, manifest_values(changed)[keys.MANIFEST])
    assert_found(path, cause)


def test_a_plain_query_fetches_no_page_of_positions(path, monkeypatch):
    fetched, fetch_page = set(), segment.fetch_page

    def noting(get, info, stream, *page):
        fetched.add(stream)
        return fetch_page(get, info, stream, *page)

    monkeypatch.setattr(segment, "fetch_page", noting)
    with Index.open(path) as index:
        assert len(index.search("the ponies дуб")) == index.count("pony") == 3
        assert index.search("pony дуб", match="all").ids == ["c"]
        assert index.search("pony", exclude="дуб", ids=["b", "c"]).ids == ["b"]
        assert index.score("pony", ["a"]) == [index.explain("pony", "a").score]
        assert "postings" in fetched
        assert fetched.isdisjoint(["positions", "positions.index", "lengths.fields"])
        assert index.search(Phrase("the pony")).ids == ["a"]
        assert fetched >= {"positions", "positions.index"}
