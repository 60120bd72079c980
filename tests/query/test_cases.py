"""Queries that search engines are known to get wrong."""

import pickle

import pytest

from diskbm25 import Index, InvalidArgument, Tokens
from diskbm25.query import And, AnyOf, Field, Fuzzy, Not, Or, Phrase, Prefix, Request
from diskbm25.shards import Shards

from ..format.test_released import unpack
from ..support import numbered

pytestmark = pytest.mark.filterwarnings("ignore::diskbm25.StemmerChanged")


def found(index, query, **options):
    return sorted(map(int, index.search(query, 10_000, **options).ids))


def marked(index, text, query, **options):
    return [text[start:end] for start, end in index.highlight(text, query, **options).spans]


@pytest.mark.parametrize("slop", [0, 1, 1000])
def test_a_phrase_stays_within_one_value_of_one_field(make_index, slop):
    index = make_index([["red oak", "white elm"], "oak white"], fields=["title", "text"])
    index.add([{"id": 2, "title": "red oak", "text": "white elm"}, {"id": 3, "title": "white elm", "text": "red oak"}])
    assert found(index, Phrase("oak white", slop)) == [1]


def test_a_phrase_has_its_stop_words(make_index):
    index = make_index(["heart of oak", "heart in oak", "To be, or not to be", "the IT desk", "heart oak"])
    assert found(index, Phrase("heart of oak")) == [0]
    assert found(index, Phrase("to be or not to be")) == [2]
    assert found(index, Phrase("IT")) == [3]
    assert found(index, "IT") == found(index, Not("the")) == found(index, AnyOf("the")) == []


def test_every_prefix_of_a_word_finds_it_and_no_shorter_word(make_index):
    index = make_index(["plantation", "pl"])
    for end in range(3, len("plantation") + 1):
        assert found(index, Prefix("plantation"[:end])) == found(index, "plantation"[:end], prefix=True) == [0]


def test_a_prefix_of_several_words_may_end_in_a_stop_word(make_index):
    index = make_index(["heart of oak", "heart offal", "heart in oak"])
    assert sorted(found(index, Prefix("heart of"))) == [0, 1]


def test_a_prefix_keeps_all_its_words_and_the_option_the_commonest(make_index):
    texts = [f"oak{n:04} " * (1 + n % 3) + f"oak{n // 7:04}" for n in range(2000)]
    whole, *parts = (make_index() for _ in range(3))
    for part, start in zip(parts, (0, 1000), strict=True):
        for index in part, whole:
            index.add(numbered(texts[start : start + 1000], start))
    hits, typed = whole.search(Prefix("oak"), 3000), whole.search("oak", 3000, prefix=True)
    commonest = sorted({word for text in texts for word in text.split()}, key=lambda w: (-whole.count(w), w))[:50]
    assert len(hits) == 2000
    assert sorted(map(int, typed.ids)) == found(whole, commonest)
    assert whole.complete("oak", 50) == commonest
    whole.optimize()
    with Shards(parts) as shards:
        for reader in whole, shards:
            assert (reader.search(Prefix("oak"), 3000), reader.search("oak", 3000, prefix=True)) == (hits, typed)
            assert reader.complete("oak", 50) == commonest


def test_a_stop_word_that_is_being_typed_is_not_required(make_index):
    index = make_index(["heart of oak", "heart office", "office"])
    assert index.search("heart of", prefix=True, match="all").ids == ["1", "0"]
    assert found(index, "of", prefix=True, match="all") == [1, 2]


def test_a_rare_misspelling_comes_last(make_index):
    index = make_index(["birck"] + ["birch"] * 50)
    assert index.search(Fuzzy("birch"), 51).ids[-1] == "0"
    assert [share.term for share in index.explain(Fuzzy("birch"), 0).terms] == ["birck"]


def test_a_stop_word_may_be_a_slip(make_index):
    assert found(make_index(["wish", "with"]), Fuzzy("with")) == [0]


def test_synonyms_count_as_their_word(make_index):
    index = make_index(["television stand", "flat screen stand", "screen flat stand", "tv"])
    assert found(index, "tv stand", match="all", synonyms={"tv": ["television", "flat screen"]}) == [0, 1]
    assert found(index, "flat screens", synonyms={"flat screen": "tv", "flat": "stand"}) == [1, 3]


def test_only_what_matches_is_marked(make_index):
    text = "red wine by a red oak"
    index = make_index([text, "willow"])
    assert index.highlight(text, Phrase("red oak")).spans in ([(14, 17), (18, 21)], [(14, 21)])
    assert marked(index, text, And("wine", Not("oak"))) == marked(index, text, Prefix("win")) == ["wine"]
    assert marked(index, text, Phrase("by a")) == ["by", "a"]
    assert marked(index, text, "claret", synonyms={"claret": "red wine"}) == ["red", "wine"]
    long = "ash " * 200 + "willow" + " elm" * 200
    with Shards([make_index(), index]) as shards:
        for reader in index, shards:
            for query, options in (Fuzzy("wilow"), {}), ("wilow", {"typos": True}), ("wil", {"prefix": True}):
                assert marked(reader, long, query, **options) == ["willow"]
                assert "willow" in reader.highlight(long, query, width=30, **options).snippet


@pytest.mark.parametrize("kind", ["positions", "no positions", "format 1"])
def test_a_run_of_chinese_counts_by_characters_and_excludes_by_pairs(make_index, tmp_path, kind):
    index = Index(unpack("chinese", tmp_path)) if kind == "format 1" else make_index(positions=kind == "positions")
    with index:
        index.delete(list(index))
        index.add(numbered(["中国铁路", "美国铁路", "中央铁路", "中国的历史", "中国历史", "国中铁路 oak"]))
        assert found(index, "铁路", exclude="中国") == found(index, And("铁", Not("中国"))) == [1, 2, 5]
        assert found(index, "铁路", exclude="中国铁路 oak") == [1, 2]
        assert found(index, "铁路", exclude="国") == [2]
        assert index.search("中国历史", match="all").ids == ["4", "3"]
        assert index.count("中国历史", match=2) == 4


def test_phrases_in_chinese_and_japanese(make_index):
    index = make_index(["中国铁路的历史", "铁路在中国", "東京タワーに行く", "タワー東京"])
    assert found(index, Phrase("中国铁路")) == found(index, Phrase("铁路历史", 1)) == [0]
    assert found(index, Phrase("東京タワー")) == found(index, Prefix("東京タ")) == [2]
    assert "".join(marked(index, "国中，中国铁路", Phrase("中国"))) == "中国"


def test_typos_reach_the_words_beside_an_excluded_run(make_index):
    index = make_index(["oak willow", "oak"])
    assert found(index, And("oak", Not("wilow 中国")), typos=True) == [1]
    assert found(index, "oak", exclude="wilow", typos=True) == [0, 1]


@pytest.mark.parametrize("typed", ["fetchRemoteAcount", "fetchRemtoeAccount", "fetshRemoteAccount"])
def test_a_corrected_identifier_keeps_its_parts(make_index, typed):
    index = make_index(["fetchRemoteAccount"], identifiers=True)
    assert index.suggest(typed) == "fetchRemoteAccount"


def test_identifiers(make_index):
    index = make_index(["fetchRemoteAccount", "fetch the remote account", "fetchremoteaccount"], identifiers=True)
    for options in {}, {"typos": True}, {"fields": ["text"]}:
        assert found(index, "fetchRemoteAccount", **options) == [0, 1, 2]
        assert found(index, "fetchRemoteAccount", match="all", **options) == [0, 1]
    assert found(index, None, exclude="fetchRemoteAccount") == []
    assert found(index, Phrase("fetch remote")) == [0]
    assert found(index, Prefix("fetchRem")) == [0, 2]
    assert index.complete("fetchRem") == ["fetchremoteaccount"]


def test_a_position_is_a_place_in_the_applications_own_list(make_index):
    analysed = make_index(["The Red Oak", "Oak Red The"], analyzer=str.split)
    given = make_index([Tokens(["The", "Red", "Oak"]), Tokens(["Oak", "Red", "The"])])
    for index, terms in (analysed, str), (given, lambda text: Tokens(text.split())):
        assert found(index, Phrase(terms("The Red"))) == found(index, Phrase(terms("The Oak"), 1)) == [0]
        assert found(index, Phrase(terms("the red"))) == found(index, Prefix(terms("oa"))) == []
        assert found(index, Prefix(terms("Oa"))) == found(index, Fuzzy(terms("Oka"), 1)) == [0, 1]
        assert found(index, terms("Re"), prefix=True) == [0, 1]
    assert marked(analysed, "Red The Red Oak", Phrase("Red Oak")) == ["Red", "Oak"]
    assert analysed.complete("The Re") == ["Red"]
    assert analysed.suggest("The Oakk") == "The Oak"
    assert found(analysed, "Re ", prefix=True) == []


@pytest.mark.parametrize("kind", ["no positions", "format 1"])
def test_what_needs_positions_names_reindex(make_index, tmp_path, kind):
    with Index(unpack("english", tmp_path)) if kind == "format 1" else make_index(positions=False) as index:
        index.delete(list(index))
        index.add(numbered(["television stand", "tv", "oak stand"]))
        clauses = Phrase("oak"), Prefix("oa"), Fuzzy("oak"), Field("text", "oak"), AnyOf("red oak")
        options = {"fields": ["text"]}, {"typos": True}, {"prefix": True}, {"synonyms": {"oak": "red oak"}}
        calls = [(index.search, Or("oak", Not(clause)), {}) for clause in clauses]
        calls += [(index.count, "oak", each) for each in options]
        for call, query, given in [*calls, (index.complete, "oa", {}), (index.suggest, "oaak", {})]:
            with pytest.raises(InvalidArgument, match="reindex"):
                call(query, **given)
        assert found(index, "tv stand", match="all", synonyms={"tv": ["television"]}) == [0]
        assert found(index, And("stand", Not(AnyOf("oak", "elm")))) == [0]
        assert index.search(Or("tv", "stand")).scores == pytest.approx(index.search("tv stand").scores)


def test_clauses_requests_and_statistics_pickle(make_index):
    index = make_index(["red oak", "white elm", "willow"])
    clause = Or(And(Phrase("red oak", 1), Not(Fuzzy("elm", 1))), Field("text", Prefix("wi")), AnyOf(Tokens(["elm"])))
    options = {"typos": True, "fields": {"text": 0.5}, "synonyms": {"oak": ["elm"]}}
    request = Request.of({**options, "ids": iter([0, 2]), "statistics": index.statistics(clause, **options)})
    copy, copied_request = pickle.loads(pickle.dumps((clause, request)))
    assert (copy, hash(copy), copied_request) == (clause, hash(clause), request)
    assert index.search(copy, **copied_request.options()) == index.search(clause, ids=[0, 2], **options) != []
