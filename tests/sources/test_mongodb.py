"""MongoDB's exports, whose values are wrapped."""

import json
from datetime import datetime, timezone
from decimal import Decimal

import pytest

from diskbm25 import Index
from diskbm25.sources import load, read

OID = "5f1d7a3b9c0e4d2a1b3c4d5e"
NOON = datetime(2024, 5, 31, 12, tzinfo=timezone.utc)


@pytest.mark.parametrize("layout", ["{}\n", "[\n{}\n]"])
@pytest.mark.parametrize(
    ("wrapped", "plain"),
    [
        ({"$numberInt": "7"}, 7),
        ({"$numberLong": "9007199254740993"}, 2**53 + 1),
        ({"$numberDouble": "-Infinity"}, float("-inf")),
        ({"$numberDecimal": "1.10"}, Decimal("1.10")),
        ({"$date": "2024-05-31T12:00:00Z"}, NOON),
        ({"$date": {"$numberLong": "1717156800000"}}, NOON),
        ({"$date": 1717156800000}, NOON),
        ({"$date": {"$numberLong": str(2**62)}}, 2**62),
        ({"$binary": {"base64": "b2Fr", "subType": "00"}}, b"oak"),
        ({"$binary": "A" * 21 + "Q==", "$type": "04"}, "00000000-0000-0000-0000-000000000001"),
        ({"$timestamp": {"t": 5, "i": 1}}, {"t": 5, "i": 1}),
        ({"$undefined": True}, None),
        ([{"by": [{"$oid": OID}]}], [{"by": [OID]}]),
        *((alike, alike) for alike in [{"$oid": 1}, {"$date": "soon"}, {"$oid": OID, "n": 1}, {"$ref": "#/a"}]),
    ],
)
def test_wrapped_values_become_plain(tmp_path, layout, wrapped, plain):
    (tmp_path / "in.json").write_text(layout.format(json.dumps({"_id": {"$oid": OID}, "value": wrapped})))
    [record] = read(tmp_path / "in.json")
    assert record == {"_id": OID, "id": OID, "value": plain}
    assert type(record["value"]) is type(plain)


def test_an_export_is_searched_and_filtered(tmp_path):
    record = {"_id": {"$oid": OID}, "body": "oak", "on": {"$date": "2024-05-31T12:00:00Z"}, "n": {"$numberInt": "7"}}
    (tmp_path / "in.json").write_text(json.dumps(record))
    corpus = read(tmp_path / "in.json")
    assert corpus.text_fields() == ["body"]
    with Index.create(tmp_path / "new", fields=["body"], filters={"on": datetime, "n": int}) as index:
        load(index, corpus)
        assert index.search("oak", where={"on": NOON, "n": 7}).ids == [OID]
