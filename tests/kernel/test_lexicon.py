"""Seeks where a lexicon's index cannot decide by a key's first eight bytes, against bisecting a list."""

from bisect import bisect_left
from itertools import product
from random import Random

import pytest

from diskbm25 import Index, Tokens
from diskbm25.kernel.segments.reader import SegmentReader

from ..format import decoder
from .support import segment_of

# Each spans several groups of 32.
KEYS = {
    "all tie": [f"document{number:04}" for number in range(0, 600, 2)],
    "ties between others": [f"{start}{n}" for start in ("a", "document", "documenu", "z") for n in range(75)],
    "long shared prefixes": ["x" * shared + end for shared in (7, 8, 14, 15, 16, 17, 143, 900) for end in "aeiouéyz"],
    "groups past one view": [f"{n // 9}{'x' * (n * 53 % 900)}{n}{'z' * (n % 3 * 50)}" for n in range(99)],
    "each a prefix of the next": ["y" * length for length in range(1, 150)],
}
# Not for ids. Zero bytes tie with the filling of a shorter term's prefix.
EMPTY_AND_ZEROS = ["".join(letters) for length in range(8) for letters in product("\0a", repeat=length)]


def reader_of(path, terms, positions):
    with Index.create(path, store=False, positions=positions) as index:
        index.add([{"id": 0, "text": Tokens(terms)}])
    [(_, streams)] = decoder.read_segments(decoder.read_values(path))
    return SegmentReader(segment_of(1, streams))


@pytest.mark.parametrize("positions", [False, True])
@pytest.mark.parametrize("terms", [*KEYS.values(), EMPTY_AND_ZEROS, [""]], ids=[*KEYS, "zeros", "empty term"])
def test_a_seek_finds_the_first_term_not_below(tmp_path, terms, positions):
    reader, keys = reader_of(tmp_path, terms, positions), sorted(map(str.encode, terms))
    for sought in {near for key in keys for near in (key, key[:-1], key[:8], key + b"\0", key + b"\xff")}:
        expected = keys[bisect_left(keys, sought) :][:2]
        assert reader.terms(sought, 2) == [(key, 1) for key in expected]
        assert reader.frequency(sought, 0) == (sought in keys)


@pytest.mark.parametrize("share", [0.02, 0.2, 0.9])
@pytest.mark.parametrize("ids", KEYS.values(), ids=KEYS)
def test_seeks_in_a_row_find_every_replaced_id(make_index, ids, share):
    """Replacing moves one cursor forward through the older segment's ids, over hits and misses."""
    rng, index = Random(share), make_index(store=False)
    older = {id for id in ids if rng.random() < 0.7}
    newer = {id for id in ids if rng.random() < share}
    index.add({"id": id, "text": "older"} for id in sorted(older))
    index.add({"id": id, "text": "newer"} for id in sorted(newer))

    assert list(index.ids()) == sorted(older - newer) + sorted(newer)
    assert {id for id in ids if id in index} == older | newer


def test_the_empty_term_is_searched_and_merged(make_index):
    index = make_index([Tokens(["", "oak"]), Tokens(["oak"])])
    index.add([{"id": 2, "text": Tokens(["", ""])}])
    index.optimize()
    assert index.search(Tokens([""])).ids == ["2", "0"]
    assert list(index.terms()) == [("", 2), ("oak", 2)]
