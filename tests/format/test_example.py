"""The examples in docs/format.md: what their bytes mean, and that the engine writes those very bytes."""

import re
from pathlib import Path

import msgpack
import pytest

from . import decoder

PAGE = (Path(__file__).parents[2] / "docs/format.md").read_text(encoding="utf-8")
EXAMPLE, WITH_POSITIONS = (section for section in PAGE.split("\n## ") if section.startswith("Example"))
SHAPE = {"id": 1, "documents": 4, "dead": 1, "live_length": 5, "recent": 1, "block": 128, "length_shift": 0}


def streams_in(section):
    """As the page's table gives them. A row with no name continues the one above."""
    found, name = {"skips": b""}, None
    for label, digits in re.findall(r"^\| (?:`(\S+)` )?\| (`[0-9a-f `]+`) \|", section, re.MULTILINE):
        name = label or name
        found[name] = found.get(name, b"") + bytes.fromhex(digits.replace("`", ""))
    return found


def run(section):
    exec(re.search(r"```python\n(.+?)```", section, re.DOTALL)[1], {})


@pytest.fixture
def streams():
    return streams_in(EXAMPLE)


def test_the_bytes_decode_to_the_documents(streams):
    shape = {**SHAPE, "a": 0.375, "b": 0.75}
    assert decoder.lexicon(shape, streams, "terms") == {
        b"elm": [(0, 1), (2, 1)],
        b"oak": [(0, 2), (3, 1)],
        b"oaks": [(1, 1)],
        b"\xfe\0\0\0" + (2020 + 2**63).to_bytes(8, "big"): [(0, 1)],
    }
    assert decoder.lexicon(shape, streams, "numbers") == {
        b"a": [(0, 1)],
        b"b": [(1, 1)],
        b"c": [(2, 1)],
        b"d": [(3, 1)],
    }
    assert decoder.rows(streams, "ids") == [b"a", b"b", b"c", b"d"] + [b""] * 12
    assert decoder.lengths(shape, streams) == [3, 1, 1, 1]
    year = (2020 + 2**63).to_bytes(8, "big")
    assert list(map(decoder.filter_values, decoder.rows(streams, "filters"))) == [[(0, year)]] + [[]] * 15
    assert decoder.dead(shape, streams) == {2}
    assert decoder.recent(streams) == [(2, 0)]


def test_the_whole_entry_has_its_key_and_checksum(streams):
    key, value = map(bytes.fromhex, re.search(r"^key (.+)\nvalue (.+)", EXAMPLE, re.MULTILINE).groups())
    assert key == decoder.page_key(1, "lengths", 0)
    assert decoder.without_checksum(key, value) == streams["lengths"]


def test_the_engine_writes_these_bytes(streams, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(EXAMPLE)
    values = decoder.read_values("example.idx")

    [(shape, written)] = decoder.read_segments(values)
    assert written == streams
    assert shape.items() >= SHAPE.items()
    pages = {decoder.page_key(1, name, 0) for name in streams if streams[name]}
    assert values.keys() == {b"format", b"settings", b"commit", *pages}
    assert values[b"format"] == b"diskbm25 2"
    assert msgpack.unpackb(values[b"commit"]).items() >= {"commit": 2, "next_segment": 2, "settled": 0}.items()
    assert msgpack.unpackb(values[b"commit"])["requires"] == shape["field_lengths"] == []
    assert msgpack.unpackb(values[b"settings"]) == {
        "fields": {"text": 1},
        "language": "none",
        "filters": {"year": "int"},
        "store": False,
        "k1": 1.5,
        "b": 0.75,
        "stop_words": [],
        "own_stop_words": False,
        "identifiers": False,
        "rules": 2,
        "positions": False,
        "unicode": "13.0.0",
        "analyzer": None,
        "stemmer": "none",
    }


def test_the_bytes_with_positions_decode_to_the_documents():
    shape = {"block": 128, "length_shift": 0, "a": 0.375, "b": 0.45, "field_lengths": [1, 3]}
    streams = {"positions.index": b"", **streams_in(WITH_POSITIONS)}
    terms = decoder.lexicon(shape, streams, "terms")
    assert terms == {
        b"poni": [(0, 3, [(0, 0), (1, 1)]), (1, 2, [(1, 0), (1, 1025)])],
        b"\xfcthe": [(0, 1, [(1, 0)])],
        b"\xfdponies\0\4": [(0, 1)],
        b"\xfdpony\0\3i": [(0, 1), (1, 1)],
    }
    assert list(map(decoder.word_and_term, list(terms)[2:])) == [(b"ponies", b"poni"), (b"pony", b"poni")]
    assert decoder.field_lengths(shape, streams) == [[1, 1], [0, 2]]


def test_the_engine_writes_the_bytes_with_positions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run(WITH_POSITIONS)
    values = decoder.read_values("phrases.idx")

    [(shape, written)] = decoder.read_segments(values)
    assert written.items() >= {"positions.index": b"", **streams_in(WITH_POSITIONS)}.items()
    assert shape["field_lengths"] == [1, 3]
    assert msgpack.unpackb(values[b"commit"])["requires"] == ["positions"]
    assert msgpack.unpackb(values[b"settings"])["positions"] is True
