"""An index written in format 1 stays readable and writable, and is what docs/format.md says it is."""

import lzma
import struct
from collections import Counter
from datetime import date, datetime, timedelta

import msgpack
import pytest

from diskbm25 import Index, Tokens

from ..oracle import Oracle
from . import decoder
from .make_format_1 import ADDS, DELETES, RECORD, STORED, document, id_of, write

QUERIES = [["w1"], ["w2", "w3", "w59"], ["дуб", "w0"], ["a0prefix0that0many0share7", "w5"]]
FILTERS = [
    ({"day": {"$lt": date(2020, 1, 3)}}, lambda found: found["day"].day < 3),
    ({"even": True}, lambda found: found["even"]),
    ({"moment": {"$lt": datetime(1970, 1, 1)}}, lambda found: found["moment"].year == 1969),
    ({"number": {"$lte": -2}}, lambda found: found["number"] <= -2),
    ({"share": {"$gt": -0.5}}, lambda found: found["share"] > -0.5),
    ({"tags": "green"}, lambda found: "green" in found["tags"]),
]


@pytest.fixture
def stored(tmp_path):
    (tmp_path / "data.mdb").write_bytes(lzma.decompress(STORED.read_bytes()))
    return tmp_path


def live_documents(adds=ADDS, deletes=DELETES):
    live = {}
    for added in (added for batch in adds for added in batch):
        live.pop(added["id"], None)
        live[added["id"]] = added
    return {id: live[id] for id in live if id not in deletes}


def terms_of(found):
    return 2 * found["title"].split() + found["text"].split()


def verify(index, live):
    oracle = Oracle({id: terms_of(found) for id, found in live.items()})
    assert index.check().documents == len(live)
    assert list(index.documents()) == list(live.values())
    assert index.record("note") == RECORD
    for query in QUERIES:
        for k in (3, 1000):
            oracle.verify(index.search(query, k), query, k)
    for where, passes in FILTERS:
        passing = [id for id in live if passes(live[id])]
        assert list(index.ids(where)) == passing
        oracle.verify(index.search("w2 w3", where=where), ["w2", "w3"], keep=passing.__contains__)


def test_it_opens_checks_and_searches(stored):
    with Index.open(stored, readonly=True) as index:
        stats = index.stats()
        assert (stats.format, stats.commit, stats.segments, stats.deleted) == (1, 4, 3, 44)
        assert type(index.record("note")["words"]) is Tokens
        verify(index, live_documents())


def test_it_takes_writes_and_merges(stored):
    added, deleted = [document(0, edition=5), document(600)], [id_of(1), id_of(545)]
    live = live_documents([*ADDS, added], DELETES + deleted)
    with Index.open(stored) as index:
        index.add(added)
        assert index.delete(deleted) == 2
        verify(index, live)
        index.optimize()
        verify(index, live)


def filter_row(found):
    def integer(number):
        return (number + 2**63).to_bytes(8, "big")

    [bits] = struct.unpack(">Q", struct.pack(">d", found["share"]))
    return [
        (0, found["day"].toordinal().to_bytes(3, "big")),
        (1, bytes([found["even"]])),
        (2, integer((found["moment"] - datetime(1970, 1, 1)) // timedelta(microseconds=1))),
        (3, integer(found["number"])),
        (4, (bits ^ (2**64 - 1 if found["share"] < 0 else 2**63)).to_bytes(8, "big")),
        *((5, tag.encode()) for tag in found["tags"]),
    ]


def as_stored(found):
    day, moment = (found[key].isoformat().encode() for key in ("day", "moment"))
    return {**found, "day": msgpack.ExtType(4, day), "moment": msgpack.ExtType(3, moment)}


@pytest.mark.parametrize("age", ["stored", "written now"])
def test_the_specification_decodes_it(stored, age):
    path = stored
    if age == "written now":
        write(path := stored / "new", positions=False)
    values, live = decoder.read_values(path), live_documents()

    for (shape, streams), batch in zip(decoder.read_segments(values), ADDS, strict=True):
        counts = [Counter(map(str.encode, terms_of(found))) for found in batch]
        ids = [found["id"].encode() for found in batch]
        dead = {number for number, found in enumerate(batch) if live.get(found["id"]) is not found}
        values_of = [Counter(b"\xfe\0\0%c%b" % value for value in filter_row(found)) for found in batch]
        listed = [count + filter_terms for count, filter_terms in zip(counts, values_of, strict=True)]
        assert decoder.lexicon(shape, streams, "terms") == {
            term: [(number, count[term]) for number, count in enumerate(listed) if term in count]
            for term in set().union(*listed)
        }
        assert decoder.lexicon(shape, streams, "numbers") == {id: [(number, 1)] for number, id in enumerate(ids)}
        assert decoder.lengths(shape, streams) == [count.total() for count in counts]
        assert decoder.rows(streams, "ids")[: len(batch)] == ids
        rows = decoder.rows(streams, "filters")[: len(batch)]
        assert list(map(decoder.filter_values, rows)) == list(map(filter_row, batch))
        assert decoder.stored_documents(streams) == list(map(as_stored, batch))
        assert decoder.dead(shape, streams) == dead
        documents, turns = zip(*decoder.recent(streams), strict=True)
        assert (list(documents), sorted(turns)) == (sorted(dead), list(range(shape["dead"])))
        assert shape["live_length"] == sum(count.total() for n, count in enumerate(counts) if n not in dead)

    assert 16320 + 44 in map(len, values.values())  # it has a full page
    assert msgpack.unpackb(values[b"record/note"]) == [
        "note",
        {
            "words": msgpack.ExtType(1, msgpack.packb(["a", "b"])),
            "pair": msgpack.ExtType(2, msgpack.packb([1, 2])),
            "huge": msgpack.ExtType(5, b"-400000000000000000"),
            "set": msgpack.ExtType(6, msgpack.packb([3])),
        },
    ]
