"""What the release pickled, and what is read from each thing once it has been loaded again."""

import diskbm25
from diskbm25 import Index, Tokens, TokenWeights, citations, compat, evaluation, sources

from .answers import plain

CORPUS = [["oak", "elm"], ["oak", "oak", 7], ["yew"], ["ash", "fir", "box"]]
INDEXES = {"english": False, "own-analyzer": True}  # and whether the handle that is pickled is read-only


def things(index, scratch):
    """One of each public type that the release could pickle, other than `Index`."""
    query, settings = "C++ handbook", index.settings
    hits, read_hits = index.search(query), index.search(query, documents=False)
    explanation = index.explain(query, read_hits[0].id)  # which unpacks its ids, so that they pickle as a list
    (scratch / "documents.jsonl").write_text('{"id": "oak", "text": "acorn"}\n')
    with Index.create(scratch / "loaded") as loaded:
        report = sources.load(loaded, sources.read(scratch / "documents.jsonl"))
    queries = [evaluation.Query("1", query, {})]
    measured = evaluation.evaluate(index, queries, {"1": {"b0": 1}})
    paper = citations.Paper("oak", 0.5, {"id": "oak"})
    return [
        *(hits, read_hits, index.search(query)[0], explanation, explanation.terms[0]),
        *(index.highlight("A C++ handbook", query), index.statistics(query), index.stats(), index.check()),
        settings._replace(fields=dict(settings.fields), filters=dict(settings.filters)),
        *(Tokens(["oak"]), TokenWeights(oak=2.0), diskbm25.merge([index.path], scratch / "merged"), report),
        *(queries[0], measured, measured.best, paper, citations.Match([paper], {"[1]": paper}, ["oak"])),
        *(kind(CORPUS) for kind in (compat.BM25Okapi, compat.BM25L, compat.BM25Plus)),
        *(diskbm25.CorruptIndex("a page"), diskbm25.Busy("a writer"), sources.BadInput("a line")),
    ]


def contents(thing):
    """Its type's name and what it holds, as plain values."""
    if isinstance(thing, Index):
        held = thing.search("red oak, C++ handbook")
    elif isinstance(thing, compat.BM25):
        held = [thing.get_scores(["oak", 7, "yew"]).tolist(), thing.k1, thing.avgdl, list(thing.doc_len)]
    else:
        held = thing.args if isinstance(thing, Exception) else thing
    return [type(thing).__name__, plain(held)]
