"""The example in docs/format.md: what its bytes mean, and that the engine writes those very bytes."""

import re
from pathlib import Path

import msgpack
import pytest

from . import decoder

EXAMPLE = (Path(__file__).parents[2] / "docs/format.md").read_text(encoding="utf-8").partition("\n## Example\n")[2]
SHAPE = {"id": 1, "documents": 4, "dead": 1, "live_length": 5, "recent": 1, "block": 128, "length_shift": 0}


@pytest.fixture
def streams():
    """As the page's table gives them. A row with no name continues the one above."""
    found, name = {"skips": b""}, None
    for label, digits in re.findall(r"^\| (?:`(\S+)` )?\| (`[0-9a-f `]+`) \|", EXAMPLE, re.MULTILINE):
        name = label or name
        found[name] = found.get(name, b"") + bytes.fromhex(digits.replace("`", ""))
    return found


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
    exec(re.search(r"```python\n(.+?)```", EXAMPLE, re.DOTALL)[1], {})
    values = decoder.read_values("example.idx")

    [(shape, written)] = decoder.read_segments(values)
    assert written == streams
    assert shape.items() >= SHAPE.items()
    pages = {decoder.page_key(1, name, 0) for name in streams if streams[name]}
    assert values.keys() == {b"format", b"settings", b"commit", *pages}
    assert values[b"format"] == b"diskbm25 2"
    assert msgpack.unpackb(values[b"commit"]).items() >= {"commit": 2, "next_segment": 2, "settled": 0}.items()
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
