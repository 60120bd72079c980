"""Prefixes and typos on the common tokens of prose, where both engines must find the same matches.

Counting those is like work, except that tantivy's Python binding cannot count without also keeping one hit.
For the ten best, diskbm25 scores the matches by BM25, and tantivy gives them all one score.
Each query is built inside the timing, and diskbm25 forgets the words that it has looked up before every one.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from diskbm25 import Tokens
from diskbm25.query import Fuzzy, Prefix
from diskbm25.search import expansions
from tools.agreement import check_counts
from tools.corpus import Corpus
from tools.engines import Ours, Tantivy
from tools.performance.results import Report, Result
from tools.queries import query_tokens
from tools.timing import best_seconds

K = 10
PREFIX_LETTERS = 3

Parse = Callable[[str], Any]


def our_answers(answer: Callable[[Any], Any], parse: Parse, words: list[str]) -> list[Any]:
    answers = []
    for word in words:
        expansions.recent.clear()
        answers.append(answer(parse(word)))
    return answers


def their_answers(answer: Callable[[Any], Any], parse: Parse, words: list[str]) -> list[Any]:
    return [answer(parse(word)) for word in words]


def measure(work: Path) -> Report:
    from tantivy import Query

    corpus = Corpus(work)
    index, peer = Ours(Ours.index_path(corpus)).index, Tantivy(Tantivy.index_path(corpus))
    longest = [max(tokens, key=len) for tokens in query_tokens(corpus, "web")]
    # With no edits, this is tantivy's fastest prefix query: a regular expression takes far longer to compile.
    within = partial(Query.fuzzy_term_query, peer.index.schema, "text")
    kinds: dict[str, tuple[list[str], Parse, Parse]] = {
        f"Prefix of {PREFIX_LETTERS} letters": (
            [word[:PREFIX_LETTERS] for word in longest if len(word) >= PREFIX_LETTERS],
            lambda word: Prefix(Tokens([word])),
            partial(within, distance=0, prefix=True),
        ),
        "Fuzzy, 1 edit": (
            [word for word in longest if 4 <= len(word) < 9],
            lambda word: Fuzzy(Tokens([word]), 1),
            partial(within, distance=1),
        ),
        "Fuzzy, 2 edits": (
            [word for word in longest if len(word) >= 9],
            lambda word: Fuzzy(Tokens([word]), 2),
            partial(within, distance=2),
        ),
    }
    tasks: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
        "count": (index.count, lambda query: peer.searcher.search(query, 1, count=True).count),
        "top 10": (
            lambda query: index.search(query, K, documents=False).ids,
            lambda query: peer.searcher.search(query, K, count=False).hits,
        ),
    }
    results = []
    for kind, (words, our_query, their_query) in kinds.items():
        for task, (we_answer, they_answer) in tasks.items():
            calls = {
                Ours.name: partial(our_answers, we_answer, our_query, words),
                Tantivy.name: partial(their_answers, they_answer, their_query, words),
            }
            counts = [call() if task == "count" else list(map(len, call())) for call in calls.values()]
            check_counts(f"{kind}, {task}", *counts)
            ours, theirs = (seconds * 1e6 / len(words) for seconds in best_seconds(calls).values())
            against = Tantivy.name if task == "count" else f"{Tantivy.name}, unscored"
            results.append(Result(f"{kind}: {task}, prose", "µs", ours, against, theirs))
    return Report(results)
