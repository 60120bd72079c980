import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25.analysis import Analyzer
from diskbm25.search.highlight import highlight


def marked(index, text, query):
    return [text[start:end] for start, end in index.highlight(text, query).spans]


def test_spans_are_python_slices(forest):
    assert forest.highlight("ééé café oak", "oak").spans == [(9, 12)]
    assert forest.highlight("😀 İß oak", "oak").spans == [(5, 8)]
    far = forest.highlight("pad " * 70000 + "oak", "oak")
    assert far.spans == [(280000, 280003)]
    assert far.snippet.endswith("pad oak")


@pytest.mark.parametrize(
    ("text", "query", "expected"),
    [
        ("The dog's RUNNING, runs.", "the dogs run", ["dog's", "RUNNING", "runs"]),
        ("“Cafe\u0301”—Straße", "café strasse", ["Cafe\u0301", "Straße"]),
        ("我们在北京吃烤鸭", "北京 鸭", ["北京", "鸭"]),
        ("ﾃｽﾄﾃﾞｰﾀ", "データ", ["ﾃﾞｰﾀ"]),
        ("cloak oaken", "oak", []),
        ("", "oak", []),
    ],
)
def test_the_original_spelling_is_marked(forest, text, query, expected):
    assert marked(forest, text, query) == expected


def test_with_an_analyzer_function(make_index):
    index = make_index(analyzer=lambda text: [word.rstrip("s") for word in text.lower().replace(",", " ").split()])
    assert marked(index, "Oaks,elms and C++,c", "oak c++") == ["Oaks", "C++"]


def test_the_snippet_prefers_distinct_terms_and_whole_words(forest):
    text = "oak oak oak " + "padding " * 50 + "oak and elm " + "padding " * 50
    assert forest.highlight(text, "oak elm", width=45).snippet == "padding oak and elm padding padding"
    assert forest.highlight(text, "yew", width=15).snippet == "oak oak oak"


@given(st.lists(st.sampled_from(["oak", "elm", " ", " ", "\n", "北", "x" * 30])).map("".join), st.integers(1, 80))
def test_a_snippet_fits_and_shows_a_match(text, width):
    found = highlight(text, Analyzer("english", [], None).matches(text, {"oak", "北"}), width)
    assert found.snippet == text[found.snippet_start : found.snippet_end]
    assert len(found.snippet) <= width
    assert len(text) > width or found.snippet == text
    assert bool(found.snippet_spans) == bool(found.spans)
    assert all(set(found.snippet[start:end]) <= set("oak北") and start < end for start, end in found.snippet_spans)
