import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diskbm25 import InvalidArgument, Shards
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


USUAL = "oak oaks Oak OAKS elm elms ash the of running runs dog's café Cafe\u0301 Straße 北京 北 扡 ab 😀 дубы"
JOINED = "C++ U.S.A. oak—elm oak\u2019s HTTPServer oakElm oak_elm 3.14"
WORDS = [*USUAL.split(), *JOINED.split(), "x" * 64, "é" * 65, "oak" + "—pad" * 20]


def random_text(rng, words):
    few = rng.sample(WORDS, rng.choice([3, 8, len(WORDS)]))
    return "".join(
        rng.choice(few) + rng.choice([" ", " ", " ", ", ", ".", "-", "\n", "\xa0", ""]) for _ in range(words)
    )


def plain_highlight(analyzer, text, terms, width):
    """Analyses every word, and tries every stretch."""
    runs = analyzer._runs.cut(text)
    matches = [(at + a, at + b, term) for at, run in runs for a, b, term in analyzer.spans(run) if term in terms]
    spans, best, (start, end) = [], (0, 0), (0, 0)
    first = 0
    for last, (low, high, _) in enumerate(matches):
        if spans and low <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(high, spans[-1][1])
        else:
            spans.append((low, high))
        first = next((n for n in range(first, last) if high - matches[n][0] <= width), last)
        if (worth := (len({term for _, _, term in matches[first : last + 1]}), last + 1 - first)) > best:
            best, start, end = worth, matches[first][0], min(high, matches[first][0] + width)
    if len(text) <= width:
        return spans, text, 0, len(text), spans
    low = 0 if end <= width * 2 // 3 else max(0, min(start - (width - (end - start)) // 3, len(text) - width))
    high = min(len(text), low + width)
    if low > 0:
        low = next((at for at in range(low, min(start, low + 20) + 1) if text[at - 1].isspace()), low)
    if high < len(text):
        high = next((at for at in range(high, max(end, high - 20) - 1, -1) if text[at].isspace()), high)
    shown = [(max(a, low) - low, min(b, high) - low) for a, b in spans if a < high and b > low]
    return spans, text[low:high], low, high, shown


@pytest.mark.parametrize("capacity", [20, 100_000])
@pytest.mark.parametrize(
    ("language", "rules", "identifiers"), [("english", 1, False), ("english", 2, False), ("german", 2, True)]
)
def test_the_kernel_agrees_with_plain_python_on_any_thread(monkeypatch, capacity, language, rules, identifiers):
    monkeypatch.setattr("diskbm25.analysis.analyzer._CACHED_STRINGS", capacity)
    analyzer = Analyzer(language, ["the", "of"], None, rules, identifiers)

    def compare(seed):
        rng = random.Random(seed)
        text, width = random_text(rng, rng.choice([0, 3, 20, 40, 200])), rng.choice([1, 7, 30, 80, 200])
        terms = set(analyzer.terms(random_text(rng, 4)))
        found = highlight(text, analyzer.matches(text, terms), width)
        assert found == plain_highlight(analyzer, text, terms, width)
        return bool(found.spans)

    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(compare, range(150))) > 30


@pytest.mark.parametrize(("query", "options"), [("oaks elm", {}), ('"oak elm" as*', {"syntax": True})])
def test_several_texts_at_once(forest, query, options):
    texts = ["an oak elm", "", "ash " + "pad " * 20 + "elm", "yew"]
    expected = [forest.highlight(text, query, width=20, **options) for text in texts]
    assert [bool(each.spans) for each in expected] == [True, False, True, False]
    with Shards([forest.path]) as shards:
        for reader in forest, shards:
            assert reader.highlight_many(iter(texts), query, width=20, **options) == expected
            assert reader.highlight_many([], query, **options) == []
            for wrong, message in ("oak", "list of texts"), (None, "list of texts"), (["oak", None], "a string"):
                with pytest.raises(InvalidArgument, match=message):
                    reader.highlight_many(wrong, query, **options)
