"""Feedback gives what a brute-force RM3 gives, on an index, on one with a history and on shards."""

import pickle
from collections import Counter
from contextlib import ExitStack
from random import Random

import pytest

from diskbm25 import Index, InvalidArgument, Shards, limits
from diskbm25.query import And, Expanded, Field, Not, Or, Phrase, Prefix
from diskbm25.search import feedback

from ..oracle import Oracle

SETTINGS = {"fields": {"title": 2, "text": 1}, "filters": {"year": int}, "language": "none"}
WORDS = [f"w{number}x" for number in range(150)]


def words(rng, most):
    return rng.choices(WORDS, [1 / (rank + 2) for rank in range(len(WORDS))], k=rng.randint(1, most))


def documents_of(rng, count=150):
    return [
        {"id": f"d{number}", "title": " ".join(words(rng, 3)), "text": " ".join(words(rng, 20)), "year": number % 7}
        for number in range(count)
    ]


def oracle_of(documents, title=2, text=1):
    return Oracle({each["id"]: each["title"].split() * title + each["text"].split() * text for each in documents})


def rm3(oracle, query, documents=10, terms=10, **options):
    """The added terms and their shares, straight from the definition."""
    scores = oracle.matches(query, **options)
    model = Counter()
    for id in sorted((id for id in scores if scores[id] > 0), key=lambda id: -scores[id])[:documents]:
        for term, count in oracle.documents[id].items():
            model[term] += scores[id] * (count / oracle.documents[id].total())
    most = max(len(oracle.documents) / 10, documents)
    rare = [term for term in model if sum(term in counts for counts in oracle.documents.values()) <= most]
    kept = sorted(rare, key=lambda term: (-round(model[term], 9), term))[:terms]
    return {term: model[term] / sum(map(model.get, kept)) for term in kept}


def mixed(query, shares, weight):
    own, weight = Counter(query), weight if shares else 0
    return {term: (1 - weight) * own[term] + weight * own.total() * shares.get(term, 0) for term in [*own, *shares]}


DOCUMENTS = documents_of(Random(0))


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    """A fresh index, and then others that must answer as it does."""
    with ExitStack() as opened:

        def create(*batches, **settings):
            index = opened.enter_context(Index.create(tmp_path_factory.mktemp("index"), **SETTINGS, **settings))
            for batch in batches:
                index.add(batch)
            return index

        doomed = [{**each, "id": f"dead-{each['id']}"} for each in documents_of(Random(1), 30)]
        churned = create(doomed[:20] + DOCUMENTS[:120], doomed[20:] + DOCUMENTS[120:145], DOCUMENTS[145:])
        churned.delete(each["id"] for each in doomed)
        shards = Shards([create(DOCUMENTS[:40]), create(), create(DOCUMENTS[40:])])
        yield [create(DOCUMENTS), churned, opened.enter_context(churned.snapshot()), shards]


@pytest.fixture(scope="module")
def index(readers):
    return readers[0]


@pytest.mark.parametrize("seed", range(40))
def test_against_brute_force(readers, seed):
    rng = Random(seed)
    query, ranking = words(rng, 4), rng.choice([{}, {"k1": 0.9, "b": 0.4}, {"variant": "bm25+"}])
    documents, terms, weight = rng.choice([1, 3, 10, 40]), rng.choice([1, 10, 200]), rng.choice([0.1, 0.5, 1])
    title, text = rng.choice([(2, 1), (2, 1), (5, 2), (0, 1)])
    options = {"fields": {"title": title, "text": text}} if (title, text) != (2, 1) or seed % 2 else {}
    options |= rng.choice([{}, {"match": "all"}, {"match": 2}, {"exclude": "w5x"}, {"where": {"year": {"$lt": 4}}}])
    narrowing = {"match": options.get("match", "any"), "exclude": options.get("exclude", "").split()}
    narrowing["keep"] = (lambda id: int(id[1:]) % 7 < 4) if "where" in options else None
    settings = {"feedback_documents": documents, "feedback_terms": terms, "feedback_weight": weight}

    oracle = oracle_of(DOCUMENTS, title, text)
    shares = rm3(oracle, query, documents, terms, **narrowing, **ranking)
    weights = mixed(query, shares, weight)
    if "match" in options:  # It counts the query's own words alone.
        narrowing = {"keep": oracle.matches(query, **narrowing).__contains__}
    hits = readers[0].search(query, 20, feedback=True, **settings, **options, **ranking)
    oracle.verify(hits, weights, 20, **narrowing, **ranking)
    for reader in readers:
        expanded = reader.expand(query, **settings, **options, **ranking)
        assert expanded.terms == pytest.approx(shares, rel=1e-5)
        assert reader.search(query, 20, feedback=True, **settings, **options, **ranking) == hits
        assert reader.search(expanded, 20, **options, **ranking) == hits
        assert reader.count(expanded, **options) == len(oracle.matches(weights, **narrowing))


def test_a_batch_is_its_searches(readers, monkeypatch):
    monkeypatch.setattr(feedback, "_DOCUMENTS_PER_ROUND", 25)
    monkeypatch.setattr(feedback, "_CANDIDATES_PER_TERM", 1)
    queries = ["w9x", "", "absent", "w30x w31x", {"w40x": 3, "w2x": 0.5}, Phrase("w0x w1x"), "w9x"]
    batches = [reader.search_many(queries, threads=2, offset=1, feedback=True) for reader in readers]
    monkeypatch.undo()
    assert batches == [[readers[0].search(query, offset=1, feedback=True) for query in queries]] * len(readers)
    assert [reader.search_many([], feedback=True) for reader in readers] == [[]] * len(readers)


@pytest.mark.parametrize(
    ("query", "options", "widens"),
    [
        ("w20x w30x", {}, True),
        ("w20x -w1x year:>=2", {"syntax": True}, True),
        ('w20x OR "w0x w1x"', {"syntax": True}, True),
        ("w20x^3 title:w4x", {"syntax": True}, True),
        ("w20", {"prefix": True}, True),
        ("oak", {"synonyms": {"oak": ["w20x"]}}, True),
        (Or("w20x", "w30x"), {}, True),
        (Prefix("w13"), {}, True),
        ("w20x", {"match": "all"}, False),
        ("+w20x w30x", {"syntax": True}, False),
        ("w2x AND w3x", {"syntax": True}, False),
        ("(w20x -w1x)^2", {"syntax": True}, False),
        (And("w20x", Not("w1x")), {}, False),
        (Phrase("w0x w1x"), {}, False),
        (Field("title", "w4x"), {}, False),
    ],
    ids=str,
)
def test_added_terms_make_hits_only_where_one_plain_word_does(readers, index, query, options, widens):
    plain, hits = index.search(query, 200, **options), index.search(query, 200, feedback=True, **options)
    assert set(hits.ids) > set(plain.ids) if widens else set(hits.ids) == set(plain.ids)
    expanded = index.expand(query, **options)
    scoring = {name: value for name, value in options.items() if name != "match"}
    total = sum(share.weight for share in index.explain(query, plain[0].id, **scoring).terms)
    total = 1 if options.get("prefix") or isinstance(query, Prefix) else total  # A completion shows half its weight.
    added = oracle_of(DOCUMENTS).scores({term: total * share for term, share in expanded.terms.items()})
    own = index.score(query, hits.ids, **scoring)
    assert hits.scores == pytest.approx([(a + added[id]) / 2 for id, a in zip(hits.ids, own, strict=True)], rel=1e-5)
    for reader in readers[1:]:
        assert reader.search(query, 200, feedback=True, **options) == hits


def test_exclusions_and_filters_in_the_syntax_hold_for_added_terms(index):
    narrowed = index.search("w20x", 200, feedback=True, exclude="w1x", where={"year": {"$gte": 2}})
    written = index.search("w20x -w1x year:>=2", 200, feedback=True, syntax=True)
    assert (written.ids, written.scores) == (narrowed.ids, pytest.approx(narrowed.scores))


def test_the_first_pass_goes_by_score_whatever_the_order_asked_for(readers, index):
    expanded = index.expand("w20x")
    for reader in readers:
        for order in {"sort": "-year"}, {"group_by": "year"}:
            assert reader.search("w20x", feedback=True, **order) == index.search(expanded, **order)


def test_an_expanded_query_serves_every_method(readers, index):
    expanded, hits = index.expand("w20x"), index.search("w20x", 200, feedback=True)
    assert pickle.loads(pickle.dumps(expanded)) == expanded
    assert (expanded.query, expanded.weight, sum(expanded.terms.values())) == ("w20x", 0.5, pytest.approx(1))
    added = next(term for term in expanded.terms if term != "w20x")
    for reader in readers:
        assert reader.score(expanded, hits.ids) == pytest.approx(hits.scores)
        assert reader.facets(expanded, "year")["year"] == Counter(hit.document["year"] for hit in hits)
        why = reader.explain(expanded, hits[0].id)
        assert {share.term: share.weight for share in why.terms} == pytest.approx(mixed(["w20x"], expanded.terms, 0.5))
        assert reader.highlight(f"oak {added}", expanded).spans == [(4, 4 + len(added))]
        assert reader.search(expanded, 200, statistics=index.statistics(expanded)) == hits


@pytest.mark.parametrize(
    ("query", "options"),
    [("w20x", {"feedback_weight": 0}), ("absent", {}), ("", {}), ({"w20x": 0}, {}), (Not("w1x"), {})],
    ids=str,
)
def test_with_no_weight_or_no_scoring_hit_the_search_is_the_plain_one(index, query, options):
    assert index.search(query, 200, feedback=True, **options) == index.search(query, 200)


@pytest.mark.parametrize("lacking", ["store", "positions"])
def test_an_index_that_keeps_less_expands_alike(make_index, index, lacking):
    bare = make_index(**SETTINGS, **{lacking: False})
    bare.add(DOCUMENTS)
    for options in {}, {"match": "all"}:
        expected = index.search("w2x w9x", documents=False, feedback=True, **options)
        assert bare.search("w2x w9x", documents=False, feedback=True, **options) == expected
    with pytest.raises(InvalidArgument, match="stored documents" if lacking == "store" else "reindex"):
        bare.search("w9x", feedback=True, fields=["text"])


@pytest.mark.parametrize("sharded", [False, True])
def test_both_passes_see_one_commit(make_index, index, monkeypatch, sharded):
    changing, expected = make_index(**SETTINGS), index.search("w20x", feedback=True)
    changing.add(DOCUMENTS)
    added_terms = feedback._added_terms

    def delete_first(*arguments):
        changing.delete(expected.ids)
        return added_terms(*arguments)

    monkeypatch.setattr(feedback, "_added_terms", delete_first)
    assert (Shards([changing]) if sharded else changing).search("w20x", feedback=True) == expected
    assert len(changing) == len(DOCUMENTS) - 10


@pytest.mark.parametrize(
    ("query", "options", "message"),
    [
        (None, {}, "give a query"),
        (Expanded("w1x", {}, 0), {}, "already"),
        ("w1x", {"feedback": 5}, "True or False"),
        ("w1x", {"feedback": False, "feedback_terms": 3}, "turn feedback on"),
        ("w1x", {"feedback_documents": 0}, "1 or more"),
        ("w1x", {"feedback_documents": limits.FEEDBACK_DOCUMENTS + 1}, "at most 1,000"),
        ("w1x", {"feedback_terms": limits.FEEDBACK_TERMS + 1}, "at most 1,000"),
        ("w1x", {"feedback_terms": 2.5}, "whole number"),
        ("w1x", {"feedback_weight": 1.5}, "0 to 1"),
        ("w1x", {"feedback_weight": float("nan")}, "0 to 1"),
        (["w20x", *map(str, range(limits.QUERY_TERMS - 1))], {}, "with feedback, the query has over"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_refusals(readers, query, options, message):
    for reader in readers:
        with pytest.raises(InvalidArgument, match=message):
            reader.search(query, **{"feedback": True, **options})


def test_what_cannot_have_feedback_says_what_to_do(readers):
    for reader in readers:
        with pytest.raises(InvalidArgument, match="Shards"):
            reader.search("w1x", feedback=True, statistics=reader.statistics("w1x"))
        with pytest.raises(InvalidArgument, match="Expanded is not a kind of clause"):
            reader.search(And(reader.expand("w1x"), "w2x"))
        calls = {"count": [], "facets": ["year"], "score": [["d1"]], "explain": ["d1"], "highlight": ["d1"]}
        for name, arguments in {**calls, "similar": [], "statistics": []}.items():
            with pytest.raises(TypeError, match=r"expand\(query\)"):
                getattr(reader, name)("d1", *arguments, feedback=True)
