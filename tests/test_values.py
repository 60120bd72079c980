"""Values as NumPy, pandas, databases and the standard library give them."""

import copy
import pickle
import subprocess
import sys
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from functools import reduce
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace
from uuid import UUID

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import diskbm25
from diskbm25 import InvalidArgument, InvalidDocument, Tokens, limits
from diskbm25.storage.packing import new_packer, unpack
from diskbm25.values import is_path

KEY = UUID("12345678-1234-5678-1234-567812345678")
MOMENT = datetime(2024, 5, 31, 9, 30)
WRAPPERS = {
    "tuples": lambda inner, _: (inner,),
    "lists": lambda inner, _: [inner],
    "mappings": lambda inner, _: {"in": inner},
    "sets": lambda inner, _: frozenset([inner]),
    "mixed": lambda inner, level: [(inner,), [inner], {"in": inner}][level % 3],
}


def nested(kind, depth):
    return reduce(WRAPPERS[kind], range(depth), 1)


@pytest.mark.parametrize("kind", WRAPPERS)
def test_values_nest_to_the_stated_depth(make_index, kind):
    index, deepest = make_index(), nested(kind, limits.STORED_DEPTH - 1)
    with index.writer() as writer:
        writer.add([{"id": "a", "text": "oak", "deep": deepest}])
        writer.set_record("deep", deepest)
    assert index.search("oak")[0].document["deep"] == index.record("deep") == deepest
    for depth in limits.STORED_DEPTH, 5000:
        with pytest.raises(InvalidDocument, match="nested over 100 deep"):
            index.add([{"id": "b", "text": "oak", "deep": nested(kind, depth)}])
        with pytest.raises(InvalidArgument, match="nested over 100 deep"), index.writer() as writer:
            writer.set_record("deep", nested(kind, depth))


def test_a_usual_document_is_spared_the_full_check_of_depth(make_index, monkeypatch):
    index = make_index()
    monkeypatch.setattr("diskbm25.storage.packing._require_shallow", pytest.fail)
    usual = {"id": "a", "text": "oak", "tags": ["x", 1], "meta": {"pair": (1, 2), "authors": [{"name": "Ash"}]}}
    index.add([usual])
    assert index.get("a") == usual


def test_depth_is_refused_wherever_it_hides(make_index):
    index, endless, deep = make_index(filters={"tag": str}), [], nested("tuples", 2000)
    endless += [endless, endless]
    array = np.empty(1, object)
    array[0] = deep
    for part in {"x": endless}, {"x": array}, {deep: 1}, {"id": deep}, {"text": deep}, {"tag": deep}:
        with pytest.raises(InvalidDocument):
            index.add([{"id": "a", "text": "oak", **part}])


SMALL_STACK = """
import sys, threading, msgpack
from diskbm25.storage.packing import new_packer, unpack

def work():
    packed, value = msgpack.packb(1), 1
    for _ in range(900):  # Version 0.1.0 stored tuples as deep as Python could recurse.
        packed = msgpack.packb(msgpack.ExtType(2, b"\\x91" + packed))
    found, depth = unpack(packed), 0
    while found != 1:
        (found,), depth = found, depth + 1
    for _ in range(100):
        value = (value,)
    print(depth, unpack(new_packer().pack(value)) == value)

# Python 3.14 raises RecursionError well before a stack's end, so it needs a longer one for the same work.
threading.stack_size((128 if sys.version_info < (3, 14) else 256) << 10)
threading.Thread(target=work).start()
"""


def test_deep_values_need_little_stack():
    assert subprocess.run([sys.executable, "-c", SMALL_STACK], capture_output=True, text=True).stdout == "900 True\n"


SCALARS = st.one_of(
    st.none(), st.integers(), st.text(max_size=3), st.dates(), st.uuids(), st.timedeltas(), st.decimals(allow_nan=False)
)
KEYS = st.recursive(SCALARS, lambda inner: st.tuples(inner, inner) | st.frozensets(inner, max_size=3), max_leaves=5)


@given(
    st.recursive(
        KEYS, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner), max_leaves=8
    )
)
def test_whatever_is_packed_comes_back(value):
    assert unpack(new_packer().pack(value)) == value


@pytest.mark.parametrize(
    ("value", "code", "data"),
    [
        (Path("a/é.txt"), 7, "a/é.txt"),
        (KEY, 8, str(KEY)),
        (Decimal("1.50"), 9, "1.50"),
        (timedelta(seconds=-2), 10, "-2000000"),
    ],
)
def test_standard_types_are_stored_as_specified(make_index, value, code, data):
    index = make_index()
    index.add([{"id": "a", "text": "oak", "value": value}])
    assert repr(index.get("a")["value"]) == repr(value)
    assert msgpack.unpackb(new_packer().pack(value)) == msgpack.ExtType(code, data.encode())


@pytest.mark.parametrize("unit", ["Y", "M", "D", "h", "m", "s", "ms", "us", "ns", "10ns", "ps", "fs", "as"])
def test_numpy_times_of_every_unit(make_index, unit):
    index = make_index(["oak"], filters={"at": datetime, "day": date})
    moment = datetime(1970, 1, 1) if unit in ("ps", "fs", "as") else datetime(2024, 1, 1)
    times = np.array([moment.isoformat(), "NaT"], f"M8[{unit}]")
    index.add([{"id": "a", "text": "oak", "at": times[0], "day": times, "gap": times[1], "grid": times[None]}])
    stored = moment.date() if unit in "YMD" else moment
    assert list(index.get("a").values())[2:] == [stored, [stored, None], None, [[stored, None]]]
    for where in {"at": moment}, {"day": times[0]}, {"at": {"$gte": times[0]}}, {"at": {"$in": times[:1]}}:
        assert list(index.ids(where)) == ["a"]
    assert list(index.ids({"at": times[1]})) == ["0"]


def test_a_path_of_windows_is_a_path_there(monkeypatch):
    monkeypatch.setitem(sys.modules, "pathlib", SimpleNamespace(Path=PureWindowsPath))
    assert is_path(PureWindowsPath("notes", "oak.txt"))


def test_numpy_times_never_become_bare_numbers(make_index):
    index = make_index(filters={"at": datetime})
    row = np.array([(MOMENT, 2000)], [("at", "M8[ns]"), ("took", "m8[ns]")])
    index.add([{"id": "a", "text": "oak", "rows": row}])
    assert index.get("a")["rows"] == [(MOMENT, timedelta(microseconds=2))]
    for key in "at", "other":
        with pytest.raises(InvalidDocument, match="cannot represent"):
            index.add([{"id": "b", "text": "oak", key: np.datetime64("12000-01-01")}])


def test_the_gaps_of_pandas_are_no_value(make_index):
    pd = pytest.importorskip("pandas")
    index = make_index(filters={"at": datetime, "year": int})
    for gap in pd.NaT, pd.NA:
        index.add([{"id": "a", "text": gap, "at": gap, "year": [gap], "times": pd.Series([MOMENT, None])}])
        assert index.get("a") == {"id": "a", "text": None, "at": None, "year": [None], "times": [MOMENT, None]}
        assert list(index.ids({"at": gap, "year": {"$in": [1, gap]}})) == ["a"]
        with pytest.raises(InvalidDocument, match="an id is"):
            index.add([{"id": gap, "text": "oak"}])


TEXTS = [
    (1984, ["1984"]),
    (np.int8(7), ["7"]),
    (1999.0, ["1999"]),
    (2.5, ["2", "5"]),
    (float("nan"), []),
    (np.float32("nan"), []),
    (Decimal("NaN"), []),
    (Decimal("12.50"), ["12", "50"]),
    (["oak", 7, None, float("nan")], ["oak", "7"]),
    (np.array(["oak", "elm"]), ["oak", "elm"]),
    (Path("trees/oak.txt"), ["tree", "oak", "txt"]),
    (np.datetime64("2024-05-31"), ["2024", "05", "31"]),
    (Tokens(["As Is"]), ["As Is"]),
]


@pytest.mark.parametrize(("value", "terms"), TEXTS)
def test_what_a_text_field_may_hold(make_index, value, terms):
    index = make_index([value, value])
    assert dict(index.terms()) == dict.fromkeys(terms, 2)
    assert index.analyze(value) == terms
    assert index.term_counts(0) == dict.fromkeys(terms, 1)
    assert index.similar(0).ids == (["1"] if terms else [])


def test_an_analyzer_function_is_given_numbers_as_text(make_index):
    assert make_index([[2.5, "oak"]], analyzer=str.split).search("2.5").ids == ["0"]


@pytest.mark.parametrize(
    ("given", "id"),
    [
        *((seven, "7") for seven in (7.0, np.float64(7), np.float32(7), np.float16(7), np.longdouble(7), Decimal(7))),
        (-0.0, "0"),
        (2.0**53 - 1, "9007199254740991"),
        (KEY, str(KEY)),
        (Path("a/b"), "a/b"),
    ],
)
def test_spellings_of_an_id(make_index, given, id):
    index = make_index(store=False)
    index.add([{"id": given, "text": "oak"}])
    assert index.search("oak", ids=[given]).ids == list(index) == [id]
    assert given in index
    assert index.get(given) == {"id": id}
    assert index.score("oak", [given]) == [index.explain("oak", given).score]
    assert index.delete([given]) == 1


@pytest.mark.parametrize(
    "id", [7.5, float("nan"), float("inf"), 2.0**53, np.float32(2**24), Decimal("7.5"), Decimal("1e999999"), True]
)
def test_a_number_that_may_not_be_the_id_is_refused(forest, id):
    with pytest.raises(InvalidArgument, match="id"):
        forest.delete([id])


@pytest.mark.parametrize(
    ("kind", "written", "asked"),
    [
        (str, KEY, str(KEY)),
        (str, "a/b", Path("a/b")),
        (int, Decimal("7.0"), 7),
        (float, Decimal("9.99"), 9.99),
        (float, Decimal("NaN"), None),
        (datetime, "2024-05-31T09:30:00.5Z", MOMENT.replace(microsecond=500_000, tzinfo=timezone.utc)),
        (datetime, "2024-05-31T11:30:00+0200", MOMENT),
        (datetime, MOMENT, "20240531T113000,000000001+02"),
        (date, "2024-W22-5", MOMENT),
    ],
)
def test_spellings_of_a_filter_value(make_index, kind, written, asked):
    index = make_index(filters={"key": kind})
    index.add([{"id": "a", "text": "oak", "key": written}])
    assert list(index.ids({"key": asked})) == ["a"]
    assert list(index.ids({"key": {"$ne": asked}})) == []


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_results_and_errors_can_be_pickled_and_copied(make_index, clone):
    index = make_index(["oak elm"], filters={"year": int})
    hits, settings = index.search("oak"), index.settings
    results = [settings, settings.fields, hits, hits[0], index.stats(), index.check(), index.statistics("oak")]
    for result in *results, index.explain("oak", 0), index.highlight("oak", "oak"):
        assert (type(clone(result)), clone(result)) == (type(result), result)
    for mapping in settings.fields, clone(settings).fields, clone(settings).filters:
        with pytest.raises(TypeError, match="read-only"):
            mapping["other"] = 1
    for kind in (getattr(diskbm25, name) for name in diskbm25.__all__):
        if isinstance(kind, type) and issubclass(kind, Exception):
            assert (type(clone(kind("why"))), str(clone(kind("why")))) == (kind, str(kind("why")))
