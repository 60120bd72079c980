"""Words in any script, and the one analysis that documents and queries share."""

import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diskbm25 import LANGUAGES, Tokens

from ..support import numbered, scratch_index

AWKWARD = "aAIiJsS'’ -.1\0\x7f\xa0\xad\u0301\u0307\u030c\u0345\u200d\ud800ßİıΣςéﬁ½ﷺ北京ﾃﾞ서\u1112\u1161น้ำकि"
texts = st.one_of(
    st.text(AWKWARD, max_size=30),
    st.text(st.characters(), max_size=30),
    st.lists(st.sampled_from(["The", "dog's", "RUNNING", "s", "x" * 62, "ing", "'", " ", "é"])).map("".join),
)


@pytest.mark.parametrize("language", ["english", "porter", "french", "turkish", "none"])
@settings(max_examples=10)
@given(st.lists(texts, min_size=25, max_size=25))
def test_documents_queries_and_highlights_get_the_same_terms(language, texts):
    with scratch_index(language=language, store=False) as index:  # unstored, so counts come from the postings
        index.add(numbered(texts))
        for id, text in enumerate(texts):
            terms = index.analyze(text)
            assert "" not in terms
            assert index.term_counts(id) == Counter(terms)
            assert [term for _, _, term in index._schema.analyzer.spans(text)] == terms
            assert bool(index.highlight(text, text).spans) == bool(terms)


@pytest.mark.parametrize(
    ("texts", "query", "found"),
    [
        (["我们在北京吃烤鸭", "上海"], "北京", ["0"]),
        (["我们在北京吃烤鸭", "上海"], "鸭", ["0"]),
        (["京北", "北京"], "北京", ["1", "0"]),
        (["用Python3写的models", "上海"], "python3", ["0"]),
        (["用Python3写的models", "上海"], "model", ["0"]),
        (["서울은 크다", "ﾃｽﾄﾃﾞｰﾀ"], "서울", ["0"]),
        (["서울은 크다", "ﾃｽﾄﾃﾞｰﾀ"], "テスト", ["1"]),
        (["ภาษาไทยง่ายนิดเดียว", "สวัสดี"], "ไทย", ["0"]),
        (["किताब", "कुतुब"], "किताब", ["0"]),
        (["café", "cafe", "caff"], "cafe\u0301", ["0", "1"]),
        (["STRASSE"], "Straße", ["0"]),
        (["Straße"], "STRASSE", ["0"]),
        (["vitamin d", "vitamin c"], "d", ["0"]),
        (["the ﬁre", "Ｆｉｒｅ", "fi\xadre", "re"], "fire", ["0", "1", "2"]),
        (["the dog’s", "dogs'", "'dog'", "s"], "DOG'S", ["0", "1", "2"]),
        (["x" * 600, "x" * 599 + "y"], "x" * 600, ["0"]),
    ],
)
def test_what_finds_what(make_index, texts, query, found):
    assert make_index(texts).search(query).ids == found


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_stem_may_gain_an_accent_that_its_word_lacks(make_index, language):
    text = "sonucu agaci kitabi renge haeuser nacoes informacao ljudi djeca casas ideeen hazak 10th"
    index = make_index([text], language=language)
    assert {term for term, _ in index.terms()} == set(index.analyze(text))
    assert all(term.isascii() for term in index.analyze(text))


def test_unspaced_text_gives_characters_and_pairs(forest):
    assert forest.analyze("北京市,上") == ["北", "北京", "京", "京市", "市", "上"]


@pytest.mark.parametrize("text", ["서울은", "データ", "Việt Nam", "ᾄδω", "й", "İstanbul"])
def test_composed_and_decomposed_text_are_alike(forest, text):
    assert forest.analyze(unicodedata.normalize("NFD", text)) == forest.analyze(text)


def test_tokens_are_taken_as_they_are(make_index):
    index = make_index([Tokens(["The", "New York", "", "\0"]), "the new york"])
    assert [index.search(Tokens([term])).ids for term in ["The", "New York", "", "\0"]] == [["0"]] * 4
    assert index.search("New York").ids == ["1"]


def test_a_list_of_strings_is_analysed_and_its_items_do_not_join(make_index):
    index = make_index([["Ada Lovelace", None, "北", "京"]], store=False)
    assert index.term_counts(0) == {"ada": 1, "lovelac": 1, "北": 1, "京": 1}
    assert index.search(["ADA", "elm"]).ids == ["0"]
