"""Dotted names and filters of type any, against a model that knows nothing of their bytes."""

import copy
import math
import operator
import pickle
import random
import shlex
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import numpy as np
import pytest

from diskbm25 import Index, InvalidArgument, InvalidDocument, Tokens, limits, merge

from .format import decoder

KEYS = ["a", "b", "a.b", "b.a", "a.b.a", ""]
VALUES = [
    *["", "o", "oak", "oak\0", "ö", "\U0010ffff", "1", True, False, 0, -0.0, 1, 1.0, 1.5, -1, Decimal("1.5")],
    *[2**53, 2**53 + 1, 2.0**53, 2.0**53 + 2, -(2**53) - 1, -(2.0**53), 2**63 + 1, 2**63 + 256, math.inf, -math.inf],
    *[date(2024, 5, 31), datetime(2024, 5, 31), datetime(2024, 5, 31, 2, tzinfo=timezone(timedelta(hours=3)))],
    *["2024-05-31", date.min],
]
ORDERS = {"$eq": operator.eq, "$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def random_value(rng, depth):
    draw = rng.random() if depth else 1
    if draw < 0.45:
        return {key: random_value(rng, depth - 1) for key in rng.sample(KEYS, rng.randint(0, 4))}
    if draw < 0.6:
        return [random_value(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return rng.choice([*VALUES, None, math.nan, b"bytes"])


def random_test(rng):
    name = rng.choice([*ORDERS, "$ne", "$in", "$nin", "$exists", "$prefix", "$not"])
    if name == "$not":
        return {name: {**random_test(rng), **random_test(rng)}}
    if name in ("$in", "$nin"):
        return {name: rng.sample([*VALUES, None], rng.randint(0, 6))}
    return {name: rng.choice({"$exists": [True, False], "$prefix": ["", "o", "oak", "ö"]}.get(name, VALUES))}


def random_where(rng, names):
    join = rng.choice(["$and", "$or", "$not", None, None, None, None, None])
    if join is None:
        return {rng.choice(names): random_test(rng)}
    return {join: random_where(rng, names) if join == "$not" else [random_where(rng, names) for _ in range(2)]}


def reached(value, steps):
    if isinstance(value, list):
        return [found for item in value for found in reached(item, steps)]
    if not isinstance(value, dict):
        return [] if steps or value is None or value != value or isinstance(value, bytes) else [value]
    taken = next((n for n in range(len(steps), 0, -1) if ".".join(steps[:n]) in value), None)
    return [] if taken is None else reached(value[".".join(steps[:taken])], steps[taken:])


def comparable(value):
    if isinstance(value, date):
        moment = value if isinstance(value, datetime) else datetime(value.year, value.month, value.day)
        return "moment", moment.replace(tzinfo=moment.tzinfo or timezone.utc)
    return type(value) if isinstance(value, str | bool) else "number", value


def holds(values, name, operand):
    if name == "$not":
        return not all(holds(values, *test) for test in operand.items())
    if name in ("$ne", "$nin"):
        return not holds(values, "$eq" if name == "$ne" else "$in", operand)
    if name == "$in":
        return any(not values if each is None else holds(values, "$eq", each) for each in operand)
    if name == "$exists":
        return bool(values) == operand
    if name == "$prefix":
        return any(isinstance(value, str) and value.startswith(operand) for value in values)
    operands = map(comparable, [operand, date(2024, 5, 31)] if operand == "2024-05-31" else [operand])
    return any(a[0] == b[0] and ORDERS[name](a[1], b[1]) for b in operands for a in map(comparable, values))


def passes(document, where):
    [(key, test)] = where.items()
    if key == "$not":
        return not passes(document, test)
    if key in ("$and", "$or"):
        return (all if key == "$and" else any)(passes(document, part) for part in test)
    return all(holds(reached(document, key.split(".")), *each) for each in test.items())


@pytest.mark.parametrize("patterns", [["*"], ["a.*", "a.b.*", "a", "b.a"], ["*", "b.*", "a.b"]], ids=",".join)
def test_random_filters_on_random_nested_documents(make_index, patterns):
    rng = random.Random(len(patterns))
    documents = [
        {"id": str(number), "text": "oak", **{key: random_value(rng, 3) for key in rng.sample(KEYS, 3)}}
        for number in range(300)
    ]
    index = make_index(filters=dict.fromkeys(patterns, "any"))
    index.add(documents[:200])
    index.add(documents[200:])
    names = ["a", "a.b", "b.a", "a.a", "a.", "a.b.a", "a.b.b", "a.b.a.b", "a.a.b"]
    sizes = set()
    for _ in range(250):
        where = random_where(rng, names)
        expected = [document["id"] for document in documents if passes(document, where)]
        assert list(index.ids(where)) == index.search("oak", 300, where=where, documents=False).ids == expected, where
        sizes.add(len(expected))
    assert len(sizes) > 40
    index.check()


def test_nested_fields_score_as_flat_ones(make_index):
    nested = make_index(fields={"place.town": 2, "text": 1})
    nested.add(
        [
            {"id": 1, "place": [{"town": "Ely"}, {"town": ["Oak Hill", 7]}, {"town": None}, "elm"]},
            {"id": 2, "place.town": "Oak", "place": {"town": "Ely"}, "text": "elm"},
            {"id": 3, "place": np.array([{"town": Tokens(["Oaks"])}, {"town": Tokens(["oak"])}])},
            {"id": 4, "place": {"town": ""}},
        ]
    )
    flat = make_index(fields={"town": 2, "text": 1})
    flat.add([{"id": 1, "town": "Ely Oak Hill 7"}, {"id": 2, "town": "Oak", "text": "elm"}])
    flat.add([{"id": 3, "town": Tokens(["Oaks", "oak"])}, {"id": 4, "town": ""}])
    assert nested.search("oak ely elm", documents=False) == flat.search("oak ely elm", documents=False)
    for id in range(1, 5):
        assert nested.term_counts(id) == flat.term_counts(id)
    assert nested.similar(1).ids == flat.similar(1).ids != []
    with pytest.raises(InvalidDocument, match="none of the index's fields"):
        nested.add({"id": 5, "place": {"shire": "Kent"}})


def test_a_typed_key_wins_over_a_pattern_and_a_star_leaves_out_text(make_index):
    index = make_index(fields=["meta.title"], filters={"*": "any", "meta.year": int})
    index.add({"id": "a", "meta": {"title": "oak", "year": 2020.0, "by": "Al"}})
    assert list(index.ids({"meta.year": 2020, "meta.by": "Al", "never.seen": None})) == ["a"]
    with pytest.raises(InvalidDocument, match=r"'meta\.year' takes a whole number"):
        index.add({"id": "b", "meta": {"title": "oak", "year": "old"}})
    for where, message in [
        ({"meta.title": "oak"}, "not a declared filter.*because it is searched"),
        ({"$nor": []}, "not a declared filter"),
        ({"*": 1}, "is a pattern"),
        ({"meta": {"by": "Al"}}, r"a dotted name such as 'meta\.by'"),
        ({"meta.by": b"Al"}, "takes a string, a number"),
        ({"meta.by": math.nan}, "takes numbers"),
        ({"meta.by": {"$prefix": 1}}, "takes a string"),
        ({"meta.year": {"$prefix": "2"}}, "tests strings"),
    ]:
        with pytest.raises(InvalidArgument, match=message):
            index.count("oak", where=where)


def test_not_and_prefix_on_typed_filters(make_index):
    index = make_index(filters={"path": str, "year": int})
    paths = ["docs/a", "docs", "doct", ["src/b", "docs/ü"], None]
    index.add({"id": n, "text": "oak", "path": path, "year": n} for n, path in enumerate(paths))
    assert list(index.ids({"path": {"$prefix": "docs/"}})) == ["0", "3"]
    assert list(index.ids({"path": {"$not": {"$prefix": "docs"}}})) == ["2", "4"]
    assert index.delete(where={"$not": {"year": {"$not": {"$gt": 0, "$lt": 3}}}}) == 2


@pytest.mark.parametrize(
    "where",
    [{"$not": {}}, {"$not": {"$not": {}}}, {"$not": {"year": 1, "$not": {}}}, {"$or": [{"$not": {"$not": {}}}]}],
)
def test_delete_refuses_a_negation_that_tests_nothing(make_index, where):
    with pytest.raises(InvalidArgument, match="not empty"):
        make_index(filters={"year": int}).delete(where=where)


def test_input_without_end_is_refused(make_index):
    index = make_index(fields=["text", "loop.text"], filters={"meta.*": "any"}, store=False)
    circle, ring, negation = {}, [], {}
    circle["a"], negation["$not"] = circle, negation
    ring.append(ring)
    most = dict.fromkeys(map(str, range(limits.FILTER_NAMES - 1)), 1)
    assert index.add({"id": "a", "text": "oak", "meta": most, "other": dict.fromkeys(map(str, range(100_000)))}) == 1
    for extra, message in [
        ({"meta": dict.fromkeys(map(str, range(100_000)), 1)}, "over 10,000 keys"),
        ({"meta": {"k" * 2000: 1}}, "over 1,024 characters"),
        ({"meta": {"n": range(10**12)}}, "over 1,048,576 bytes"),
        ({"meta": {"n": 10**400}}, "within a float's range"),
        *((extra, "over 100 deep") for extra in [{"meta": circle}, {"meta": ring}, {"loop": ring}]),
    ]:
        with pytest.raises(InvalidDocument, match=f"document 'b': .*{message}"):
            index.add({"id": "b", "text": "oak", **extra})
    for where in negation, {"meta.a": negation}:
        with pytest.raises(InvalidArgument, match="over 32 deep"):
            index.count("oak", where=where)


def test_the_type_any_travels_as_the_other_types_do(make_index, tmp_path):
    index = make_index(filters={"meta.*": "any"})
    index.add({"id": "a", "text": "oak", "meta": {"n": 1}})
    kind = index.settings.filters["meta.*"]
    assert kind == kind.__name__ == "any"
    assert pickle.loads(pickle.dumps(kind)) is copy.deepcopy(kind) is kind
    other = make_index(filters=index.settings.filters)
    other.add({"id": "b", "text": "oak", "meta.n": 1.0})
    merge([index.path, other.path], tmp_path / "merged")
    with Index.open(tmp_path / "merged") as merged:
        assert list(merged.ids({"meta.n": 1})) == ["a", "b"]


def test_reindex_reads_nested_strings_under_typed_filters_alone(make_index):
    index = make_index()
    index.add({"id": "a", "text": "oak", "at": [{"year": "2020", "zip": "7"}]})
    index.reindex(filters={"at.year": int, "at.*": "any"})
    assert index.get("a")["at"] == [{"year": 2020, "zip": "7"}]
    assert list(index.ids({"at.year": 2020, "at.zip": "7"})) == ["a"]


@pytest.mark.parametrize(
    ("test", "kind"),
    [
        *[("Al", "str"), ({"$in": [1, None]}, "int"), ({"$gt": 1, "$lt": 2.5}, "float"), ({"$not": True}, "bool")],
        *[({"$gte": "2024-05-31"}, "date"), ({"$prefix": "2024-05-31"}, "str"), ({"$exists": True}, "any")],
    ],
)
def test_an_undeclared_filter_gives_the_command_that_adds_it(tmp_path, test, kind):
    with Index.create(tmp_path / "Al's index", filters={"a,b": int}) as index:
        with pytest.raises(InvalidArgument) as raised:
            index.search("oak", where={"$or": [{"by": test}]})
        _, command, call = str(raised.value).split("`")
        assert shlex.split(command) == ["diskbm25", "reindex", index.path, "--filters", f'"a,b:int",by:{kind}']
        assert call == f", or call index.reindex(filters={{'a,b': 'int', 'by': '{kind}'}})"


def test_without_stored_documents_the_index_must_be_built_again(make_index):
    with pytest.raises(InvalidArgument, match=r"no filters.*store=False.*build the index again.*\{'year': 'int'\}$"):
        make_index(store=False).search("oak", where={"year": 1})


def test_format_1_takes_a_dot_for_a_letter_until_it_is_reindexed(make_index, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("diskbm25.schema.settings.RULES", 1)
        index = make_index(fields=["text", "at.town"], filters={"at.year": int})
    index.add({"id": "a", "text": "oak", "at": {"town": "elm", "year": "2020"}})
    assert (index.stats().format, index.term_counts("a"), index.count("elm")) == (1, {"oak": 1}, 0)
    assert list(index.ids({"at.year": None})) == ["a"]
    index.reindex()
    assert index.search("elm", where={"at.year": 2020}).ids == ["a"]


def test_the_bytes_of_untyped_values_are_those_of_the_format(make_index):
    index = make_index(filters={"a": int, "m.*": "any"})
    index.add({"id": "a", "text": "oak", "m": {"k": [True, -2, 2**53 + 1, "é", date(1970, 1, 1)]}})
    index.close()
    [(_, streams)] = decoder.read_segments(decoder.read_values(index.path))
    values = [("b", "01"), ("n", "3fffffffffffffff"), ("n", "c340000000000000 01 01"), ("s", "c3a9")]
    assert decoder.filter_values(decoder.rows(streams, "filters")[0]) == [
        (1, b"\3m.k" + kind.encode() + bytes.fromhex(digits)) for kind, digits in [*values, ("p", "80" + "00" * 7)]
    ]
