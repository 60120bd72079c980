"""What `syntax=True` reads, and that it reads anything."""

import random
from datetime import date, datetime

import pytest

from diskbm25 import Index, InvalidArgument, limits
from diskbm25.query import And, Field, Fuzzy, Not, Or, Phrase, Prefix
from diskbm25.query.clauses import Boost, Filter, Juxtaposed, Required
from diskbm25.query.syntax import parse

FILTERS = {"year": int, "price": float, "tag": str, "new": bool, "day": date, "at": datetime, "meta.*": "any"}
DOCUMENTS = [
    {"id": "tree", "title": "oak tree", "text": "an old one", "year": 2019, "tag": "Big Wood", "meta": {"size": 7}},
    {"id": "wood", "title": "timber", "text": "wood of a tree", "year": 2020, "meta": {"size": "7"}},
    {"id": "plank", "title": "plank", "text": "oak wood, v2.3.1 in C++ at 9:30", "year": 2021, "tag": "board"},
    {"id": "tokyo", "title": "东京", "text": "see https://example.com/a/b at -5", "year": 2020},
    {"id": "beijing", "title": "北京", "text": "an example of com in C", "year": 2022},
]


def build(path, **settings):
    index = Index.create(path, fields=["title", "text"], filters=FILTERS, **settings)
    index.add(DOCUMENTS)
    return index


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    with build(tmp_path_factory.mktemp("syntax") / "index") as built:
        yield built


def parts(index, text):
    return list(parse(text, index._schema, {"meta.size"}.__contains__)._arguments)


def found(index, text, **options):
    return set(index.search(text, syntax=True, **options).ids)


PARSES = {
    "": [],
    'red oak "white elm"~3 ash ': ["red oak", Phrase("white elm", 3), "ash "],
    "“white elm” „red oak“": [Phrase("white elm"), Phrase("red oak")],
    '"milk choc"* pre* typo~ typo~1': [Prefix("milk choc"), Prefix("pre"), Fuzzy("typo"), Fuzzy("typo", 1)],
    "+oak -elm ": [Required("oak"), Not("elm"), " "],
    'title:oak -title:"a b" +title:pre*^2': [
        Field("title", "oak"),
        Not(Field("title", Phrase("a b"))),
        Required(Boost(Field("title", Prefix("pre")), 2)),
    ],
    "title:(red oak)^.5": [Boost(Field("title", Juxtaposed("red oak")), 0.5)],
    "a b OR c AND NOT d e": ["a", Or("b", And("c", Not("d"))), "e"],
    "(a OR b)AND(c)": [And(Or("a", "b"), "c")],
    "a NOT b": ["a", Not("b")],
    "NOT NOT NOT a": [Not("a")],
    "a (+b)": ["a", Juxtaposed(Required("b"))],
    '"a b"~99999 oak~7 elm^99999999 ash^0': [Phrase("a b", 1000), Fuzzy("oak", 2), Boost("elm", 1e6), Boost("ash", 0)],
    "v2.3.1 AB-1234/X std::vector AB-12*": [*map(Phrase, ["v2.3.1", "AB-1234/X", "std::vector"]), Prefix("AB-12")],
    "https://example.com/~a?b=c": [Phrase("https://example.com/~a?b=c")],
    "+C++ -C# -3d": [Required("C++"), Not("C#"), Not("3d")],
    '+东京 搜索"大阪"': [Required(Phrase("东京")), "搜索", Phrase("大阪")],
    "year:>=2020 price:<-1.5 new:true": [
        Filter({"year": {"$gte": 2020}}),
        Filter({"price": {"$lt": -1.5}}),
        Filter({"new": True}),
    ],
    'tag:"Big Wood" tag:bo* -tag:a:b': [
        Filter({"tag": "Big Wood"}),
        Filter({"tag": {"$prefix": "bo"}}),
        Not(Filter({"tag": "a:b"})),
    ],
    "day:2024-05-31 at:>2024-05-31T09:30": [
        Filter({"day": date(2024, 5, 31)}),
        Filter({"at": {"$gt": datetime(2024, 5, 31, 9, 30)}}),
    ],
    'meta.size:7 meta.size:"7" meta.size:>7': [
        Filter({"meta.size": test}) for test in ({"$in": [7, "7"]}, "7", {"$gt": 7})
    ],
    "year:1 OR year:2": [Filter({"$or": [{"year": 1}, {"year": 2}]})],
    "-note:oak": [Not("note:oak")],
    "-0.5 -40°C": [Phrase("-0.5"), Phrase("-40°C")],
}
TEXTS = [
    *[
        "note:",
        "9:30",
        'oak ""',
        '"oak',
        "oak AND",
        "OR oak",
        "oak NOT",
        "oak and elm",
        "(oak",
        "oak) :)",
        "title: oak",
    ],
    *["C++ C# U.S.A. Ph.D don't", "-5 below", "--help - + * ~ ^2", '12" by 6" plank', "*oak* oak^x oak~0.8"],
    *["东京，大阪", "note:oak", 'note:"red oak"', "year:soon", "year:>=", "year:1e99", "year:null", "year:[1]"],
    *["meta.colour:red", "meta.*:red", "title:>oak"],
]


@pytest.mark.parametrize("text", PARSES)
def test_parses(index, text):
    assert parts(index, text) == PARSES[text]


@pytest.mark.parametrize("text", TEXTS)
def test_what_does_not_parse_is_text(index, text):
    assert parts(index, text) == [text]
    assert index.search(text, syntax=True) == index.search(text)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("oak-tree", "tree"),
        ("wood -oak-tree", "wood plank"),
        ("-the", ""),
        ("-oak", "wood tokyo beijing"),
        ("year:2020", "wood tokyo"),
        ("wood year:2020", "wood"),
        ("wood +year:2020", "wood"),
        ("wood (year:2019 OR year:2020)", "wood"),
        ("wood (-oak -elm)", "wood"),
        ("wood title:(-plank)", "wood"),
        ("timber OR year:2022", "wood beijing"),
        ("meta.size:7", "tree wood"),
        ("meta.size:>=7", "tree"),
        ("+东京", "tokyo"),
        ("title:东京 AND see OR 北京 AND see", "tokyo"),
        ("京 -东京", "beijing"),
        ("+C++", "plank"),
        ("https://example.com/a", "tokyo"),
    ],
)
def test_hits(index, text, ids):
    assert found(index, text) == set(ids.split())


def test_other_options_see_the_plain_words(index):
    assert found(index, "oak wood -elm", match="all") == {"plank"}
    assert found(index, "sawn board -elm", synonyms={"sawn board": ["plank"]}) == {"plank"}
    assert [found(index, text, prefix=True) for text in ("+tim", "+tim ", "tim ")] == [{"wood"}, set(), set()]


def test_without_positions(tmp_path):
    with build(tmp_path / "index", positions=False) as index:
        assert found(index, 'oak-tree "" -timber +(oak OR 东京) year:<2022') == {"tree", "plank", "tokyo"}
        for text in '"a b"', "pre*", "typo~", "title:oak":
            with pytest.raises(InvalidArgument, match="reindex"):
                found(index, text)


def test_nesting(index):
    assert found(index, "(elm ash OR oak AND " * 20 + "tree" + ")" * 20) == {"tree"}
    assert found(index, "(" * 5000 + "timber") == found(index, "NOT " * 5000 + "timber") == {"wood"}
    for text in "(" * 5000 + "oak" + ")" * 5000, "-title:(a OR " * 60 + "b" + ")^2" * 60:
        with pytest.raises(InvalidArgument, match=f"nested over {limits.QUERY_DEPTH}"):
            found(index, text)


def test_a_long_query_is_refused_before_all_of_it_is_read(index, monkeypatch):
    monkeypatch.setattr(limits, "QUERY_WORDS", 50)
    asked = []
    with pytest.raises(InvalidArgument, match="over 50 words"):
        parse("meta.x:1 " * 1000, index._schema, asked.append)
    assert len(asked) == 51


@pytest.mark.parametrize("unit", ["a", "^1", "1", "-1,", "a:", "~", "a-", "*"])
def test_a_long_word_takes_linear_time(index, unit):
    text = unit * 200_000 + "x^"
    assert len(parts(index, text)) == 1


def test_no_string_raises(index):
    atoms = [
        *'""“”()()  +-*~^:<>=.,/\\\'#[]\0\n\ud800\u0301东京🌳²٣',
        *[" AND ", " OR ", "NOT ", " ", " ", " ", "oak", "the", "tree", "C++", "2020", "0", "1e999", "9" * 30, "nan"],
        *["2024-05-31", "T09:30", "+23:59", "0001-01-01", "true", "inf", "^2", "~2", "title:", "meta.size:", "meta.*:"],
        *["$or:", *(f" {key}:" for key in FILTERS)],
    ]
    generator = random.Random(0)
    for _ in range(1000):
        text = "".join(generator.choices(atoms, k=generator.randint(1, 14)))
        options = {"prefix": generator.random() < 0.3, "typos": generator.random() < 0.3}
        assert len(found(index, text, **options)) == index.count(text, syntax=True, **options), text
