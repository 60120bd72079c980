"""How much of the ranking's quality `typos=True` wins back when each query has one slip of the finger."""

import re
import string
import tempfile
from random import Random
from statistics import mean

from diskbm25 import Index
from tools.quality import Collection
from tools.table import markdown

COLLECTIONS = "scifact", "nfcorpus", "cranfield"
SEEDS = range(3)


def misspelt(index: Index, query: str, rng: Random) -> str:
    """One word of four letters or more, and no stop word, loses, gains, changes or swaps a letter."""
    words = [word for word in re.finditer(r"\b[A-Za-z]{4,}\b", query) if index.analyze(word[0])]
    if not words:
        return query
    word = rng.choice(words)
    while True:
        at, letter = rng.randrange(word.start(), word.end() - 1), rng.choice(string.ascii_lowercase)
        pair = query[at : at + 2]
        slip = rng.choice([pair[1], letter + pair, letter + pair[1], pair[::-1]])
        if slip.lower() != pair.lower():
            return query[:at] + slip + query[at + 2 :]


def row(name: str) -> list[str]:
    collection = Collection.load(name)
    with tempfile.TemporaryDirectory() as scratch, Index.create(scratch, fields=["title", "text"]) as index:
        index.add(collection.documents)

        def ndcg(queries: list[str], typos: bool) -> float:
            answers = index.search_many(queries, documents=False, typos=typos)
            return collection.ndcg([dict(zip(hits.ids, hits.scores, strict=True)) for hits in answers])

        clean = list(collection.queries.values())
        draws = [[misspelt(index, query, rng) for query in clean] for rng in map(Random, SEEDS)]
        plain, guarded = ndcg(clean, False), ndcg(clean, True)
        slipped, corrected = (mean(ndcg(draw, typos) for draw in draws) for typos in (False, True))
    return [name, *(f"{value:.4f}" for value in (plain, guarded, slipped, corrected)), f"{corrected / plain:.1%}"]


def table() -> str:
    header = ["nDCG@10", "Clean", "Clean, `typos`", "One typo", "One typo, `typos`", "Of the clean figure"]
    return markdown(header, map(row, COLLECTIONS))
