"""The second rules of analysis, and the tokens that both versions give."""

import sys
import zlib
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from diskbm25 import LANGUAGES, SettingsMismatch
from diskbm25.analysis import Analyzer, Kind, words
from diskbm25.analysis.languages import default_stop_words
from diskbm25.schema.schema import Schema
from diskbm25.schema.settings import has_own_stop_words

from ..support import numbered, scratch_index

PIECES = [*"aBcDsIl1..++#'’ -·éÉıдД北京国ｶﾞ🌲🇩\u0301\ufe0f\U0001e290", "the", "The", "HTTP", "Server", "x" * 40]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@pytest.mark.parametrize(
    ("language", "written", "typed"),
    [
        ("portuguese", "educação", "educacao"),
        ("portuguese", "informações", "informacao"),
        ("french", "sécurité", "securite"),
        ("french", "sécurités", "securite"),
        ("spanish", "economía", "economia"),
        ("spanish", "economías", "economia"),
        ("italian", "università", "universita"),
        ("romanian", "educaţie", "educatie"),
        ("catalan", "col·lecció", "colleccio"),
        *[("polish", "książkami", "ksiazka")] * ("polish" in LANGUAGES),  # The oldest PyStemmer lacks it.
        ("serbian", "Đorđe", "djordje"),
        ("turkish", "SAVAŞ YILLARI", "yılları"),
        ("turkish", "çocukların", "cocugu"),
        ("english", "thé", "THÉ"),
    ],
)
def test_a_word_is_found_as_it_is_typed_in_its_language(make_index, language, written, typed):
    assert make_index([written, "zzz"], language=language).search(typed).ids == ["0"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_spellings_that_differ_by_keyboard_are_one_in_every_language(language):
    written = (
        "cœur Ærø Łódź Þórður Ħamrun Hawaiʻi شَجَرَة كتـــاب ٢٠٢٤ ۲۰ २० أحمد کتابی де́рево ёлка שָׁלוֹם Ἀθῆναι U.S.A. С.Ш.А"
    )
    typed = "coeur aero lodz thordur hamrun hawaii شجره كتاب 2024 20 20 احمد كتابي дерево елка שלום αθηναι USA сша"
    analyzer = Analyzer(language, (), None, 2)
    assert analyzer.terms(written) == analyzer.terms(typed)
    assert len(analyzer.terms(typed)) == len(typed.split())


@pytest.mark.parametrize(("first", "second"), [("мой", "мои"), ("ѓ", "г"), ("が", "か"), ("कि", "क"), ("🇩🇪", "🇪🇩")])
def test_a_mark_that_makes_another_letter_stays(first, second):
    analyzer = Analyzer("none", (), None, 2)
    assert analyzer.terms(first) != analyzer.terms(second)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("C, C#. (C++) C++17 F♯ 用C++写", "c c# c++ c++ 17 f# 用 c++ 写"),
        ("CD4+ Notepad++ x+y page#top #tag 1+1", "cd4+ cd4 notepad++ notepad x y page top tag 1 1"),
        ("U.S.A. I.T. Ph.D. J.R.R.Tolkien", "usa it phd ph d jrr tolkien"),
        ("example.com 3.14 end.Next v2.x .b.", "example com 3 14 end next v2 x b"),
        ("a🌲today ❤\ufe0f 👍🏽 🇩🇪🇫🇷 1\ufe0f\u20e3 © →", "🌲 today ❤ 👍 🇩🇪 🇫🇷 1"),
        ("fetchRemoteAccount e.g.", "fetchremoteaccount"),
    ],
)
def test_signs_dots_and_symbols(make_index, text, terms):
    assert make_index(language="none", stop_words=["a", "it", "e.g."]).analyze(text) == terms.split()


def test_each_language_of_the_c_family_finds_its_own(make_index):
    index = make_index(["C handbook", "C# handbook", "C++ handbook"])
    assert [index.search(name).ids for name in ("c", "C#", "C++")] == [["0"], ["1"], ["2"]]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("fetchRemoteAccount", "fetchremoteaccount fetch remote account"),
        ("HTTPServer", "httpserver http server"),
        ("getURLsFor utf8", "geturlsfor get urls for utf8 utf 8"),
        ("größeÄndern", "grosseandern grosse andern"),
        ("Plain WORDS URLs snake_case 2024", "plain words urls snake case 2024"),
    ],
)
def test_identifiers_are_found_whole_and_by_their_parts(make_index, text, terms):
    index = make_index([text], language="none", identifiers=True)
    assert index.analyze(text) == terms.split()
    assert all(index.search(term).ids == ["0"] for term in terms.split())


def test_only_the_part_that_was_asked_for_is_marked(make_index):
    assert list(make_index(identifiers=True).highlight("an HTTPServer", "servers").spans) == [(7, 13)]


@pytest.mark.parametrize(("language", "identifiers"), [("english", False), ("english", True), ("turkish", True)])
@settings(max_examples=8)
@given(st.lists(texts, min_size=25, max_size=25))
def test_the_inverter_cuts_text_as_queries_are_cut(language, identifiers, texts):
    with scratch_index(language=language, identifiers=identifiers, store=False) as index:
        index.add(numbered(texts))
        for id, text in enumerate(texts):
            assert index.term_counts(id) == Counter(index.analyze(text))
            assert [term for _, _, term in index._schema.analyzer.spans(text)] == index.analyze(text)


def test_tokens_have_positions_offsets_and_kinds():
    found = Analyzer("english", ["the"], None, 2, True).tokens("The Cafés, openFiles 北京")
    assert list(found) == [
        ("the", "the", 0, 0, 3, Kind.STOP),
        ("cafe", "cafes", 1, 4, 9, Kind.WORD),
        ("openfil", "openfiles", 2, 11, 20, Kind.WHOLE),
        ("open", "open", 2, 11, 15, Kind.WORD),
        ("file", "files", 3, 15, 20, Kind.WORD),
        ("北", "北", 4, 21, 22, Kind.CHARACTER),
        ("北京", "北京", 4, 21, 23, Kind.PAIR),
        ("京", "京", 5, 22, 23, Kind.CHARACTER),
    ]


@pytest.mark.parametrize(("rules", "identifiers"), [(1, False), (2, False), (2, True)])
@given(texts)
def test_tokens_are_the_terms_at_consecutive_positions(rules, identifiers, text):
    analyzer = Analyzer("english", ["the", "国", "北京"], None, rules, identifiers)
    tokens = list(analyzer.tokens(text))
    assert [(t.start, t.end, t.term) for t in tokens if t.kind is not Kind.STOP] == list(analyzer.spans(text))
    assert [t.term for t in tokens if t.kind is not Kind.STOP] == analyzer.terms(text)
    placed = [t for t in tokens if t.kind not in (Kind.PAIR, Kind.WHOLE)]
    assert [t.position for t in placed] == list(range(len(placed)))
    assert all(t.start == placed[t.position].start and t.word for t in tokens)


def test_a_long_stretch_gives_the_same_tokens_in_pieces(monkeypatch):
    analyzer, text = Analyzer("none", (), None, 2), "oak " + "北京市" * 30
    whole = list(analyzer.tokens(text))
    monkeypatch.setattr(words, "_PIECE", 32)
    assert list(analyzer.tokens(text)) == whole


def test_the_rules_give_the_same_terms_on_every_python():
    """These blocks are among those that Unicode has added to since 13.0, the version that Python 3.10 has."""
    points = [*range(0x870, 0x900), *range(0x2C00, 0x2C60), *range(0xA7C0, 0xA800), *range(0x1E030, 0x1E090)]
    terms = Analyzer("none", (), None, 2, True).terms(" ".join(f"a{chr(point)}b" for point in points))
    assert zlib.crc32(" ".join(terms).encode()) == 0x3CDCEFCE


def test_stop_words_are_the_same_on_every_python(make_index, monkeypatch):
    monkeypatch.setitem(sys.modules, "stop_words", None)
    assert len(make_index(language="german").settings.stop_words) == 257


def test_the_first_releases_default_stop_words_are_known_from_either_python(make_index):
    released = make_index(language="finnish").settings._replace(own_stop_words=None)
    on_python_3_10 = "ei en et he hän ja jos kun me ne nuo nyt ole oli on se sen tai te tuo vai yli"
    for default in (default_stop_words("finnish"), on_python_3_10.split()):
        assert not has_own_stop_words(released._replace(stop_words=tuple(default)))
        assert has_own_stop_words(released._replace(stop_words=tuple(default[1:])))


def test_newer_rules_are_not_taken_for_ours(forest):
    with pytest.raises(SettingsMismatch, match="newer diskbm25"):
        Schema(forest.path, forest.settings._replace(rules=3), None).analyzer.terms("oak")
