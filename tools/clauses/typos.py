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
SHORTEST = 4, 5  # A word of four letters that loses one is too short to be corrected.


def misspelt(index: Index, query: str, shortest: int, rng: Random) -> str:
    """One word of at least so many letters, and no stop word, loses, gains, changes or swaps a letter."""
    words = [
        word for word in re.finditer(r"\b[A-Za-z]+\b", query) if len(word[0]) >= shortest and index.analyze(word[0])
    ]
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
        plain = ndcg(clean, False)
        cells = [f"{plain:.4f}", f"{ndcg(clean, True):.4f}"]
        for shortest in SHORTEST:
            draws = [[misspelt(index, query, shortest, rng) for query in clean] for rng in map(Random, SEEDS)]
            slipped, corrected = (mean(ndcg(draw, typos) for draw in draws) for typos in (False, True))
            cells += [f"{slipped:.4f}", f"{corrected:.4f} ({corrected / plain:.1%})"]
    return [name, *cells]


def table() -> str:
    slips = (title for shortest in SHORTEST for title in (f"A typo, {shortest}+ letters", "With `typos`"))
    return markdown(["nDCG@10", "Clean", "With `typos`", *slips], map(row, COLLECTIONS))
