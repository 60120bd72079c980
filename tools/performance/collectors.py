"""A facet, a sorted top 10 and a grouped top 10 for the web log, on prose.

Each passage gets one of 50 tags and a number of its own, both at random. The engines get the same tokens, one thread, a
warm cache and one segment, and their answers are compared before anything is timed. tantivy reads fast fields, has its
queries parsed beforehand, and neither counts its matches nor fetches their ids. It has no groups of hits.
"""

import random
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from diskbm25 import Index, Tokens
from tools.cells import QUERY_COUNTS
from tools.corpus import Corpus
from tools.engines.ours import write_compact
from tools.engines.tantivy import ONE_SEGMENT_HEAP, Tantivy, any_of
from tools.performance.results import Report, Result
from tools.queries import query_tokens
from tools.timing import best_seconds
from tools.workspace import cached, note

TAGS = [f"tag{number:02}" for number in range(50)]
K = 10
FACET, SORTED, GROUPED = "A facet of 50 tags", "Top 10 by a number", "Top 10 tags, each by its best hit"

Calls = dict[str, Callable[[], list[Any]]]
"""For each task, the call that answers every query."""


def passages(corpus: Corpus) -> Iterator[tuple[str, str, int]]:
    """Each passage's tokens, tag and number. No two numbers are equal, since the engines break ties differently."""
    rng, count = random.Random(0), sum(1 for _ in corpus.token_lines())
    return zip(corpus.token_lines(), rng.choices(TAGS, k=count), rng.sample(range(count), count), strict=True)


def build_ours(corpus: Corpus, path: Path) -> None:
    documents = (
        {"id": row, "text": Tokens(line.split()), "tag": tag, "number": number}
        for row, (line, tag, number) in enumerate(passages(corpus))
    )
    write_compact(path, documents, store=False, filters={"tag": str, "number": int})


def build_tantivy(corpus: Corpus, path: Path) -> None:
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", tokenizer_name="whitespace", index_option="position")
    schema.add_text_field("tag", fast=True, tokenizer_name="raw", index_option="basic")
    schema.add_unsigned_field("number", fast=True)
    path.mkdir()
    writer = tantivy.Index(schema.build(), str(path)).writer(ONE_SEGMENT_HEAP, 1)
    for line, tag, number in passages(corpus):
        document = tantivy.Document()
        document.add_text("text", line)
        document.add_text("tag", tag)
        document.add_unsigned("number", number)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def our_calls(index: Index, log: list[list[str]]) -> Calls:
    queries = list(map(Tokens, log))
    return {
        FACET: lambda: [index.facets(query, "tag", limit=len(TAGS)) for query in queries],
        SORTED: lambda: [index.search(query, K, sort="number", documents=False).ids for query in queries],
        GROUPED: lambda: [index.search(query, K, group_by="tag", documents=False).ids for query in queries],
    }


def tantivy_calls(peer: Tantivy, log: list[list[str]]) -> Calls:
    from tantivy import Order

    queries = [any_of(peer.index.schema, tokens) for tokens in log]
    terms = {"tag": {"terms": {"field": "tag", "size": len(TAGS)}}}
    by_number = partial(peer.searcher.search, limit=K, count=False, order_by_field="number", order=Order.Asc)
    return {
        FACET: lambda: [peer.searcher.aggregate(query, terms) for query in queries],
        SORTED: lambda: [by_number(query).hits for query in queries],
    }


def check(log: list[list[str]], ours: Calls, theirs: Calls) -> None:
    """In tantivy's one segment, a hit's address is its row, which is our id."""
    expected: dict[str, list[Any]] = {
        FACET: [{"tag": {b["key"]: b["doc_count"] for b in found["tag"]["buckets"]}} for found in theirs[FACET]()],
        SORTED: [[str(address.doc) for _, address in hits] for hits in theirs[SORTED]()],
    }
    for task, answers in expected.items():
        for tokens, our_answer, answer in zip(log, ours[task](), answers, strict=True):
            if our_answer != answer:
                sys.exit(f"{task}, for {' '.join(tokens)!r}: diskbm25 gives {our_answer}, and tantivy {answer}.")
    note(f"The engines agree on all {len(log)} queries.")


def measure(work: Path) -> Report:
    corpus, results = Corpus(work), []
    peer = Tantivy(cached(corpus.index_path("tantivy-filters"), partial(build_tantivy, corpus)))
    log = query_tokens(corpus, "web", QUERY_COUNTS["web"])
    with Index.open(cached(corpus.index_path("diskbm25-filters"), partial(build_ours, corpus)), readonly=True) as index:
        ours, theirs = our_calls(index, log), tantivy_calls(peer, log)
        check(log, ours, theirs)
        for task, call in ours.items():
            calls = {"diskbm25": call, "tantivy": theirs[task]} if task in theirs else {"diskbm25": call}
            best = {name: 1e6 * seconds / len(log) for name, seconds in best_seconds(calls).items()}
            against = "tantivy" if task in theirs else None
            results.append(Result(f"{task}, web", "µs", best["diskbm25"], against, best.get("tantivy")))
    return Report(results)
